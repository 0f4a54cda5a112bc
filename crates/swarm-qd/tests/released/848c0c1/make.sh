#!/bin/sh
# How these folders were made. Give it the program built from commit 848c0c1: sh make.sh PROGRAM
# Reports and figures are left out, since they are drawn from the rest.
set -eu
cd "$(dirname "$0")"
program=$1
small="--generations 3 --robots 12 --set network.hidden=1 --set time.lifetime=1500 --set evolution.map_cells=3"
arena="--environment simple --set arena.width=6 --set arena.length=7 --set environment.simple.resources=8,2,1,0,0"
samples=../../command/samples

# Each folder also gets what that program exports from it, and its table after growing to 5 generations.
study() {
  name=$1 pick=$2
  shift 2
  "$program" run "$@" --out "$name"
  "$program" export "$name" $pick --out "$name.h"
  "$program" run "$name/study.toml" --generations 5 --out longer
  mv longer/generations.csv "$name-longer.csv"
  rm -r longer "$name/report.html" "$name/figures" "$name/.locks"
}

study finished "--algorithm double-map" $small $arena --runs 2 --algorithm double-map,trait-averaging --set robots_csv=true \
  --set noise.sensor=0.05 --set radio.range=2 --set radio.loss=0.1 --set breakdown=0.02 \
  --set 'schedule=[{generation=2,environment="walled"}]' --set environment.walled.resources=6,1,0,0,0 \
  --set 'environment.walled.obstacles=[{box={at=[0,1],size=[2,0.2],mass=5}}]'
study swept "--set evolution.map_sharing=r --set world=restocked" $small $arena --runs 1 --algorithm edqd \
  --world persistent,restocked --set evolution.map_sharing=r,m1
study own-body "" $small $arena --runs 1 --algorithm edqd --body $samples/scout.txt
# The sharing rule and the schedule take no effect here, and that program accepted them.
study idle-settings "" $small $arena --runs 1 --algorithm medea --set evolution.map_sharing=m1 \
  --set 'schedule=[{generation=50,environment="simple"}]'

# Fixes have since changed what these settings compute.
study layout "" --runs 1 --generations 3 --set network.hidden=1 --algorithm edqd --layout $samples/yard.txt --body $samples/scout.txt
study remembering "" $small $arena --runs 1 --algorithm edqd --set evolution.map_sharing=m2 --set radio.range=0.5
study narrow-faces "" $small $arena --runs 1 --algorithm edqd --set resources.sides=0.08,0.15,0.8,1,1.2
study pillar "" $small $arena --runs 1 --algorithm edqd --set 'environment.simple.obstacles=[{disc={at=[0,1],radius=0.5}}]'
study wall "" $small $arena --runs 1 --algorithm edqd --set 'environment.simple.obstacles=[{box={at=[0,1],size=[2,0.2]}}]'
sed 's/SensorMorphology/ColorSensor/' $samples/scout.txt >color.txt
study color-sensor "" $small $arena --runs 1 --algorithm edqd --body color.txt
rm color.txt layout-longer.csv remembering-longer.csv narrow-faces-longer.csv pillar-longer.csv wall-longer.csv color-sensor-longer.csv

# Killed in its second run, once that has a checkpoint.
long="$arena --runs 2 --generations 12 --robots 12 --set network.hidden=1 --set time.lifetime=50000 --algorithm edqd-m"
"$program" run $long --threads 1 --checkpoint 0 --out stopped &
until [ -e stopped/runs/edqd-m/simple/1/state.bin ]; do sleep 0.001; done
sleep 0.05
kill -9 $!
"$program" run $long --out whole
mv whole/generations.csv stopped-whole.csv
rm -r whole
