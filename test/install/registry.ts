/**
 * Usage: bun registry.ts FOLDER…. Serves the tarballs in the folders as an npm registry on loopback, and prints its URL.
 * Verdaccio would do this too, but it is 326 packages, four times as many as everything else that we install.
 */
import { basename } from "node:path";

const tarballs = process.argv
  .slice(2)
  .flatMap((cwd) => [...new Bun.Glob("*.{tgz,tar}").scanSync({ cwd, absolute: true })]);

const releases = await Promise.all(
  tarballs.map(async (file) => {
    const bytes = await Bun.file(file).bytes();
    const [manifest] = (await new Bun.Archive(bytes).files("package/package.json")).values();
    const integrity = `sha512-${Bun.CryptoHasher.hash("sha512", bytes, "base64")}`;
    return { file, integrity, manifest: await manifest.json() };
  }),
);

function describePackage(name: string, origin: string): Response {
  const versions = releases
    .filter(({ manifest }) => manifest.name === name)
    .map(({ file, integrity, manifest }) => ({
      ...manifest,
      dist: { integrity, tarball: `${origin}/${name}/-/${basename(file)}` },
    }))
    .sort((a, b) => Bun.semver.order(a.version, b.version));
  if (versions.length === 0) return Response.json({ error: "Not found" }, { status: 404 });
  return Response.json({
    name,
    "dist-tags": { latest: versions.at(-1).version },
    versions: Object.fromEntries(versions.map((manifest) => [manifest.version, manifest])),
  });
}

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  idleTimeout: 0,
  routes: {
    "/:name": ({ params, url }) => describePackage(params.name, new URL(url).origin),
    ...Object.fromEntries(
      releases.map(({ file, manifest }) => [
        `/${manifest.name}/-/${basename(file)}`,
        () => new Response(Bun.file(file)),
      ]),
    ),
  },
});
console.log(server.url.href);
