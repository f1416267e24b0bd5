/**
 * Whole messages between two processes of one user, over Linux's abstract sockets. These need no file, and a name is
 * free again as soon as its listener dies. This module imports next to nothing, since it is most of what a hook loads.
 */
import { bindLibc, LINUX_LIBC } from "./libc";

const FUNCTIONS = {
  socket: { args: ["i32", "i32", "i32"], returns: "i32" },
  connect: { args: ["i32", "ptr", "u32"], returns: "i32" },
  getsockopt: { args: ["i32", "i32", "i32", "ptr", "ptr"], returns: "i32" },
  poll: { args: ["ptr", "u64", "i32"], returns: "i32" },
  read: { args: ["i32", "ptr", "u64"], returns: "i32" },
  send: { args: ["i32", "ptr", "u64", "i32"], returns: "i32" },
  close: { args: ["i32"], returns: "i32" },
} as const;

const LISTENING = {
  bind: { args: ["i32", "ptr", "u32"], returns: "i32" },
  listen: { args: ["i32", "i32"], returns: "i32" },
  accept4: { args: ["i32", "ptr", "ptr", "i32"], returns: "i32" },
} as const;

const AF_UNIX = 1;
const SOCK = { SEQPACKET: 5, NONBLOCK: 0x800, CLOEXEC: 0x8_0000 };
const SOL_SOCKET = 1;
const SO_PEERCRED = 17;
const MSG_NOSIGNAL = 0x4000;
const POLL = { IN: 1, OUT: 4 };
/** How long a message waits for the other end to read the ones before it. */
const SEND_WITHIN_MS = 1000;
/** Once this many connections wait for a listener that is stopped, the next is refused at once. */
const BACKLOG = 8;

/** A message is a line of JSON, in packets that have to fit into the kernel's buffer. */
const PACKET_BYTES = 32 << 10;
const NEWLINE = 10;
/** Beside the work on a longer payload, a hook's own start costs little. */
export const MAX_INPUT_BYTES = 1 << 20;

type Libc = NonNullable<ReturnType<typeof bindLibc<typeof FUNCTIONS>>>;

let bound: Libc | undefined;

/** Not as the module loads: every command loads it, and few use a socket. */
function bindSockets(): Libc | undefined {
  if (process.platform === "linux") bound ??= bindLibc(LINUX_LIBC, FUNCTIONS);
  return bound;
}

function addressOf(name: string): Uint8Array {
  return new TextEncoder().encode(`${String.fromCharCode(AF_UNIX)}\0\0${name} of user ${process.getuid?.()}`);
}

function openSocket({ socket }: Libc): number {
  return socket(AF_UNIX, SOCK.SEQPACKET | SOCK.NONBLOCK | SOCK.CLOEXEC, 0);
}

/** False if the time ran out, or a signal came. */
function waitFor({ poll }: Libc, event: number, fds: readonly number[], milliseconds: number): boolean {
  return poll(new Int32Array(fds.flatMap((fd) => [fd, event])), fds.length, milliseconds) > 0;
}

export class Connection implements Disposable {
  private readonly packets: Uint8Array[] = [];

  private constructor(
    private readonly libc: Libc,
    private readonly fd: number,
    /** The process at the other end. It is 0 if that is in another container. */
    readonly peer: number,
  ) {}

  /** Any user can take a name or connect to one, so a connection with another user's process is closed. */
  static ifOwn(libc: Libc, fd: number): Connection | undefined {
    const credentials = new Uint32Array(3);
    const size = new Uint32Array([credentials.byteLength]);
    const isKnown = libc.getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, size) === 0;
    const [pid = 0, user] = credentials;
    if (isKnown && user === process.geteuid?.()) return new Connection(libc, fd, pid);
    libc.close(fd);
    return undefined;
  }

  /** False if the other end has gone, or reads nothing. It then gets no message. */
  send(message: object): boolean {
    const bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    for (let at = 0; at < bytes.length; at += PACKET_BYTES) {
      const packet = bytes.subarray(at, at + PACKET_BYTES);
      if (!waitFor(this.libc, POLL.OUT, [this.fd], SEND_WITHIN_MS)) return false;
      if (this.libc.send(this.fd, packet, packet.length, MSG_NOSIGNAL) < 0) return false;
    }
    return true;
  }

  /** `milliseconds` is the longest silence. After one, a later call goes on with what has come so far. */
  receive<Message extends object>(milliseconds: number): Message | "silent" | "closed" {
    while (this.packets.at(-1)?.at(-1) !== NEWLINE) {
      if (!waitFor(this.libc, POLL.IN, [this.fd], milliseconds)) return "silent";
      const packet = new Uint8Array(PACKET_BYTES);
      const size = this.libc.read(this.fd, packet, packet.length);
      if (size <= 0) return "closed";
      this.packets.push(packet.subarray(0, size));
    }
    return JSON.parse(new TextDecoder().decode(Bun.concatArrayBuffers(this.packets.splice(0))));
  }

  [Symbol.dispose](): void {
    this.libc.close(this.fd);
  }
}

/** Undefined if no process of this user listens under the name. */
export function connectTo(name: string): Connection | undefined {
  const libc = bindSockets();
  if (!libc) return undefined;
  const fd = openSocket(libc);
  const address = addressOf(name);
  if (libc.connect(fd, address, address.length) === 0) return Connection.ifOwn(libc, fd);
  libc.close(fd);
  return undefined;
}

export interface Listener {
  /** Blocks the process until someone connects, or `otherFd` can be read. False if neither has happened in time. */
  wait(milliseconds: number, otherFd: number): boolean;
  /** Undefined if nobody is waiting. */
  accept(): Connection | undefined;
}

/** The name is this process's until it ends. Undefined if it is taken. */
export function listenAs(name: string): Listener | undefined {
  const libc = bindSockets();
  const listening = libc && bindLibc(LINUX_LIBC, LISTENING);
  if (!libc || !listening) return undefined;
  const fd = openSocket(libc);
  const address = addressOf(name);
  if (listening.bind(fd, address, address.length) !== 0 || listening.listen(fd, BACKLOG) !== 0) return undefined;
  return {
    wait: (milliseconds, otherFd) => waitFor(libc, POLL.IN, [fd, otherFd], milliseconds),
    accept() {
      const accepted = listening.accept4(fd, null, null, SOCK.NONBLOCK | SOCK.CLOEXEC);
      return accepted < 0 ? undefined : Connection.ifOwn(libc, accepted);
    },
  };
}

/** Standard input, up to `MAX_INPUT_BYTES`. Loading `node:fs` for it would cost a hook a millisecond. */
export function readStartOfInput(): { bytes: Uint8Array; isAll: boolean } {
  const libc = bindSockets();
  const bytes = new Uint8Array(MAX_INPUT_BYTES);
  let size = 0;
  while (libc && size < bytes.length) {
    const count = libc.read(0, bytes.subarray(size), bytes.length - size);
    if (count <= 0) return { bytes: bytes.subarray(0, size), isAll: count === 0 };
    size += count;
  }
  return { bytes: bytes.subarray(0, size), isAll: false };
}
