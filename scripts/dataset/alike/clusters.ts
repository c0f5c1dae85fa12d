/** Sets of the numbers below `size`, which grow by joining two members. */
export class Clusters {
  private readonly roots: Int32Array;
  /** For each member, at most how many joins lie between it and its root. */
  private readonly steps: Int32Array;
  private readonly grown = new Map<number, { members: number[]; radius: number }>();

  /** `mostSteps` keeps a chain of small differences from joining things that have nothing in common. */
  constructor(
    size: number,
    private readonly mostSteps = Number.POSITIVE_INFINITY,
  ) {
    this.roots = Int32Array.from({ length: size }, (_, at) => at);
    this.steps = new Int32Array(size);
  }

  findRoot(member: number): number {
    return this.roots[member] as number;
  }

  countMembers(member: number): number {
    return this.grown.get(this.findRoot(member))?.members.length ?? 1;
  }

  /** The clusters that have more than one member. */
  listJoined(): number[][] {
    return [...this.grown.values()].map(({ members }) => members);
  }

  joinAll(members: number[]): void {
    for (const member of members) this.join(members[0] as number, member);
  }

  join(a: number, b: number): void {
    if (this.findRoot(a) === this.findRoot(b)) return;
    const isLarger = this.countMembers(a) >= this.countMembers(b);
    const root = this.findRoot(isLarger ? a : b);
    const otherRoot = this.findRoot(isLarger ? b : a);
    const cluster = this.grown.get(root) ?? { members: [root], radius: 0 };
    const other = this.grown.get(otherRoot) ?? { members: [otherRoot], radius: 0 };
    const between = (this.steps[a] as number) + 1 + (this.steps[b] as number);
    if (other.radius + between > this.mostSteps) return;
    for (const member of other.members) {
      this.roots[member] = root;
      this.steps[member] = (this.steps[member] as number) + between;
      cluster.members.push(member);
    }
    cluster.radius = Math.max(cluster.radius, other.radius + between);
    this.grown.set(root, cluster).delete(otherRoot);
  }
}
