/** Small file systems of a test's own. */
import { Sandbox } from "../sandbox";

const MOUNTS = {
  "a disk that can clone": "truncate -s 320M ../image; mkfs.xfs -q ../image; mount -o loop ../image $PWD",
  "a disk of 8 MiB": "mount -t tmpfs -o size=8m tmpfs $PWD",
};
type Disk = keyof typeof MOUNTS;

/** Undefined where this user may not mount it. */
export function mounted(disk: Disk) {
  const site = new Sandbox();
  const isMounted = site.exec(["sh", "-ec", MOUNTS[disk]]).exitCode === 0;
  const release = () => {
    if (isMounted) site.ok(["umount", "-l", site.root]);
    site[Symbol.dispose]();
  };
  const usedKilobytes = () => Number(site.sh("sync -f .; df -Pk . | awk 'NR == 2 { print $3 }'"));
  if (isMounted) return { root: site.root, usedKilobytes, [Symbol.dispose]: release };
  release();
  return undefined;
}

/** A container may forbid mounts and loop devices whatever is installed, so this is a skip even in a full run. */
export function cannotMount(disk: Disk): boolean {
  using attempt = mounted(disk);
  return attempt === undefined;
}
