//! A module tree while it is being edited.

use crate::{Body, BodyError, Module, ModuleHandle, Part};

/// A module and one of its slots.
pub(super) type Slot = (ModuleHandle, usize);

/// Modules in any order, the root first. One that is not the root and has no parent is cut off, with
/// all that it carries.
pub(super) struct Draft {
    pub modules: Vec<Module>,
}

impl Draft {
    pub fn of(body: &Body) -> Self {
        Self { modules: body.modules().to_vec() }
    }

    /// The module in a slot.
    pub fn occupant(&self, slot: Slot) -> Option<usize> {
        self.modules.iter().position(|module| module.parent == Some(slot))
    }

    /// The slots of cores, bricks and joints that do not face up or down.
    pub fn side_slots(&self) -> impl Iterator<Item = Slot> {
        self.modules.iter().enumerate().flat_map(|(index, module)| {
            let count = match module.part {
                Part::Core | Part::CoreNoImu => 4,
                Part::FixedBrick => 3,
                Part::ParametricJoint { .. } => 1,
                _ => 0,
            };
            (0..count).map(move |slot| (ModuleHandle(index), slot))
        })
    }

    /// Puts a new module in a slot. Whatever was there moves to the new one's first slot. Its id is the
    /// word with the least number that is free.
    pub fn insert(&mut self, slot: Slot, word: &str, part: Part) {
        let mut ids = (1..).map(|number| format!("{word}-{number}"));
        let id = ids.find(|id| self.modules.iter().all(|module| module.id != *id));
        if let Some(occupant) = self.occupant(slot) {
            self.modules[occupant].parent = Some((ModuleHandle(self.modules.len()), 0));
        }
        self.modules.push(Module {
            id: id.unwrap_or_default(),
            part,
            orientation: 0,
            parent: Some(slot),
        });
    }

    /// Takes a module out. Whatever was in its first slot takes its place, and the rest is cut off.
    pub fn remove(&mut self, module: usize) {
        let slot = self.modules[module].parent.take();
        if let Some(heir) = self.occupant((ModuleHandle(module), 0)) {
            self.modules[heir].parent = slot;
        }
    }

    /// The body, with each module before its children, and those in the order of their slots.
    pub fn finish(&self) -> Result<Body, BodyError> {
        let root = &self.modules[0];
        let mut body = Body::new(&root.id, root.part, root.orientation)?;
        let children = |index: usize, handle: ModuleHandle| {
            let slots = (0..self.modules[index].part.slots()).rev();
            slots.filter_map(move |slot| {
                Some((self.occupant((ModuleHandle(index), slot))?, handle, slot))
            })
        };
        let mut waiting = Vec::from_iter(children(0, ModuleHandle::ROOT));
        while let Some((index, parent, slot)) = waiting.pop() {
            let Module { id, part, orientation, .. } = &self.modules[index];
            let handle = body.attach(parent, slot, id, *part, *orientation)?;
            waiting.extend(children(index, handle));
        }
        Ok(body)
    }
}
