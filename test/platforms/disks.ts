/** Disks unlike ext4, mounted for the length of a test file. That needs Linux and root. */
import { afterAll } from "bun:test";
import { Sandbox } from "../support/sandbox";
import { lacks } from "../support/system/tools";

const MOUNTS = {
  folding: `cc -O1 -o ../folding-disk ${import.meta.dir}/folding-disk.c $(pkg-config --cflags --libs fuse3) -lutf8proc
    mkdir ../store; ../folding-disk ../store $PWD`,
  // The loop device goes by itself once the driver has closed it.
  exFAT: `truncate -s 256M ../image; mkfs.exfat ../image
    device=$(losetup --find --show ../image); mount.exfat-fuse $device $PWD; losetup --detach $device`,
};

/** The folder on which the disk is mounted. Undefined where it cannot be. */
export function mountDisk(kind: keyof typeof MOUNTS): string | undefined {
  const site = new Sandbox();
  const isMounted = site.exec(["sh", "-ec", MOUNTS[kind]]).exitCode === 0;
  afterAll(() => {
    if (isMounted) site.ok(["umount", "--lazy", site.root], { cwd: site.base });
    site[Symbol.dispose]();
  });
  const mayMount =
    site.exec(["sh", "-c", "test -w /dev/fuse && mount -t tmpfs tmpfs $HOME && umount $HOME"]).exitCode === 0;
  return mayMount && !lacks(`the ${kind} disk`, isMounted) ? site.root : undefined;
}
