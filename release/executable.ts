/** Reads from an executable's header which platform it runs on. */
import { type Machine, type Platform, platformFor } from "./platforms";

const ELF_MAGIC = 0x464c457f;
const ELF_CPUS: Record<number, string> = { 62: "x64", 183: "arm64" };
const ELF_INTERPRETER = 3;

const MACH_O_MAGIC = 0xfeedfacf;
const MACH_O_CPUS: Record<number, string> = { 16777223: "x64", 16777228: "arm64" };

const DOS_MAGIC = 0x5a4d;
const PE_CPUS: Record<number, string> = { 34404: "x64", 43620: "arm64" };

/** The path of the program that loads this one, such as `/lib/ld-musl-x86_64.so.1`. */
function elfInterpreter(bytes: Buffer): string {
  const tableAt = Number(bytes.readBigUInt64LE(32));
  const entrySize = bytes.readUInt16LE(54);
  const entryCount = bytes.readUInt16LE(56);
  for (let index = 0; index < entryCount; index++) {
    const entryAt = tableAt + index * entrySize;
    if (bytes.readUInt32LE(entryAt) !== ELF_INTERPRETER) continue;
    const pathAt = Number(bytes.readBigUInt64LE(entryAt + 8));
    return bytes.toString("latin1", pathAt, bytes.indexOf(0, pathAt));
  }
  return "";
}

function machineOf(bytes: Buffer): Machine | undefined {
  if (bytes.readUInt32LE(0) === ELF_MAGIC) {
    const libc = elfInterpreter(bytes).includes("ld-musl") ? "musl" : "glibc";
    return { os: "linux", cpu: ELF_CPUS[bytes.readUInt16LE(18)] ?? "other", libc };
  }
  if (bytes.readUInt32LE(0) === MACH_O_MAGIC)
    return { os: "darwin", cpu: MACH_O_CPUS[bytes.readUInt32LE(4)] ?? "other" };
  if (bytes.readUInt16LE(0) === DOS_MAGIC) {
    const headerAt = bytes.readUInt32LE(60);
    return { os: "win32", cpu: PE_CPUS[bytes.readUInt16LE(headerAt + 4)] ?? "other" };
  }
  return undefined;
}

export function builtFor(bytes: Buffer): Platform | undefined {
  try {
    const machine = machineOf(bytes);
    return machine && platformFor(machine);
  } catch (error) {
    // The file ends inside its header.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
