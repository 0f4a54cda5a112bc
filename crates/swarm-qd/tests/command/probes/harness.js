// Runs before a page's own scripts. A probe calls `expect`, and its verdict is printed as one line.
const failures = [];
const expect = (what, holds) => holds || failures.push(what);
const $ = (id) => document.getElementById(id);
const frames = async (count) => {
  for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
};
window.addEventListener("error", (event) => failures.push(event.message));
window.addEventListener("load", async () => {
  await probe().catch((error) => failures.push(error));
  (window.dump ?? console.log)(`<verdict>${failures.join(", ") || "passed"}</verdict>\n`);
});
