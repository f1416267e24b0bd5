/** Told how far a long piece of work has come, in any unit. */
export type Progress = (done: number, total: number) => void;
