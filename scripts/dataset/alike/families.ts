// Sorts the different inputs of a table into families of look-alikes.
import { listCandidates } from './candidates.ts';
import { Clusters } from './clusters.ts';
import { compareWordings } from './compare.ts';
import { isKnownRequest } from './fingerprints.ts';
import { countLabels, findMainLabel, hashWords, isProse, markClauses, readWords, type Wording } from './wording.ts';

const MOST_STEPS = 4;
/** More inputs than this that hold one text are a form, and no thread. */
const LONGEST_THREAD = 20;
const LONGEST_LABEL = 8;
const BUFFER_WORDS = 1 << 16;
const SAMPLED_LABELS = 200;

export interface LabelledInput {
  text: string;
  /** One for each row that has this input. */
  labels: string[];
}

/** The members are positions in the list of inputs. */
export interface Kinship {
  /** Rows of one family that have the same label count once. */
  families: Clusters;
  /** Inputs that stay on one side: a family, and an input with those that quote it. */
  together: Clusters;
  /** How many inputs quote another and say more. */
  quoting: number;
  /** The inputs that look like one of which only fingerprints are left. */
  recognised: number[];
}

/** The inputs that differ only in numbers and punctuation. */
interface SameWording {
  wording: Wording;
  members: number[];
  labels: string[];
}

/** No two people word a long answer alike, so a difference between two says nothing about their inputs. */
export function isFreeText(labels: string[]): boolean {
  const sample = [...new Set(labels)].slice(0, SAMPLED_LABELS);
  return sample.filter((label) => readWords(label).length > LONGEST_LABEL).length > sample.length / 2;
}

function groupByWording(inputs: LabelledInput[]): SameWording[] {
  const found = new Map<number, SameWording>();
  // Wordings share large buffers, since a buffer of its own costs each more than its words do.
  let buffer = new Uint16Array(0);
  for (const [at, { text, labels }] of inputs.entries()) {
    const words = readWords(text);
    if (!isProse(text, words)) continue;
    const key = hashWords(words, 0, words.length) * 2 ** 20 + (hashWords(words, 0, words.length, 2) >>> 12);
    if (found.get(key)?.members.push(at)) continue;
    if (buffer.length < words.length) buffer = new Uint16Array(Math.max(words.length, BUFFER_WORDS));
    buffer.set(words);
    found.set(key, { wording: buffer.subarray(0, words.length), members: [at], labels });
    buffer = buffer.subarray(words.length);
  }
  for (const text of found.values())
    if (text.members.length > 1 || text.labels.length > 1) text.labels = [...new Set(listLabels(inputs, text.members))];
  return [...found.values()].sort((a, b) => a.wording.length - b.wording.length);
}

function listLabels(inputs: LabelledInput[], members: number[]): string[] {
  return members.flatMap((at) => inputs[at]?.labels ?? []);
}

function linkTexts(texts: SameWording[]): { near: Clusters; same: Clusters; threads: Clusters; quoting: number } {
  const near = new Clusters(texts.length, MOST_STEPS);
  const same = new Clusters(texts.length, MOST_STEPS);
  const threads = new Clusters(texts.length, MOST_STEPS);
  const quoting = new Set<number>();
  const wordings = texts.map(({ wording }) => wording);
  const hasLabels = new Set(texts.flatMap(({ labels }) => labels)).size > 1;
  for (const [a, b] of listCandidates(wordings)) {
    if ([near, same].every((clusters) => clusters.findRoot(a) === clusters.findRoot(b))) continue;
    const { isNear, isSameRequest, isQuote } = compareWordings(
      wordings[a] as Wording,
      wordings[b] as Wording,
      hasLabels,
    );
    if (isNear || isQuote) near.join(a, b);
    if (isSameRequest) same.join(a, b);
    if (isQuote) threads.join(a, b);
    if (isQuote && !isNear) quoting.add(b);
  }
  return { near, same, threads, quoting: quoting.size };
}

/** The result depends on the order of the inputs, so the caller sorts them. */
export function findFamilies(inputs: LabelledInput[], fingerprints = new Set<number>()): Kinship {
  const texts = groupByWording(inputs);
  markClauses(texts);
  const { near, same, threads, quoting } = linkTexts(texts);
  const listClusters = (clusters: Clusters): number[][] =>
    clusters.listJoined().map((cluster) => cluster.flatMap((at) => texts[at]?.members ?? []));
  const listFamilies = (clusters: Clusters): number[][] => [
    ...listClusters(clusters),
    ...texts.flatMap(({ members }, at) => (members.length > 1 && clusters.countMembers(at) === 1 ? [members] : [])),
  ];

  const families = new Clusters(inputs.length);
  const together = new Clusters(inputs.length);
  // Where one word decides the label, the wide family has no main label. The copies of each wording still have one.
  for (const members of [near, same].flatMap(listFamilies)) {
    if (!findMainLabel(countLabels(listLabels(inputs, members))).isClear) continue;
    families.joinAll(members);
    together.joinAll(members);
  }
  // A reply with another label is evidence of its own. Among the practice rows it would still show what it quotes.
  for (const members of listClusters(threads)) if (members.length <= LONGEST_THREAD) together.joinAll(members);
  const recognised = texts.flatMap(({ wording, members }) => (isKnownRequest(wording, fingerprints) ? members : []));
  return { families, together, quoting, recognised };
}
