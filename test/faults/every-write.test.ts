import { testAllOrNothing } from "../support/faults/all-or-nothing";
import { SCENARIOS } from "../support/system/crash-site";

testAllOrNothing(Object.keys(SCENARIOS));
