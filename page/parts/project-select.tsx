import type { VNode } from "preact";
import { useQuery } from "../base/server";
import { folderName, shownPath } from "../base/words";

/** With `all`, the empty value stands for every project. */
export function ProjectSelect({
  value = "",
  all,
  onChange,
}: {
  value?: string;
  all?: boolean;
  onChange(project: string): void;
}): VNode {
  const projects = useQuery("projects", {}).data ?? [];
  const isAmbiguous = (folder: string) =>
    projects.filter(({ project }) => folderName(project) === folderName(folder)).length > 1;
  return (
    <select aria-label="Project" value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {all && <option value="">All projects</option>}
      {projects.map(({ project }) => (
        <option key={project} value={project} selected={project === value}>
          {isAmbiguous(project) ? shownPath(project) : folderName(project)}
        </option>
      ))}
    </select>
  );
}
