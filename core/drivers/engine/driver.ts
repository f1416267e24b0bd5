import type { Driver } from "../shared/driver";
import { TurnLoop } from "./loop";
import { chooseModel } from "./models";

export const builtinDriver: Driver = {
  canSteer: true,
  check(workspace, model) {
    chooseModel(workspace, model);
  },
  run: (turn) => new TurnLoop(turn, chooseModel(turn.workspace, turn.model)).run(),
};
