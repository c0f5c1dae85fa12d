// Sorts the different inputs of a table into families of look-alikes.
import { areCategories, countLabels, foldCell } from '../groups.ts';
import { listCandidates } from './candidates.ts';
import { Clusters } from './clusters.ts';
import { compareWordings } from './compare.ts';
import { isKnownRequest } from './fingerprints.ts';
import { listRequestClauses } from './request.ts';
import { findMainLabel, hashWordsWidely, isProse, markClauses, readWords, type Wording } from './wording.ts';
import { findWrapped } from './wrapped.ts';

const MOST_STEPS = 4;
/** More inputs than this that hold one text may be a form as well as a thread, so the user has to say. */
const LONGEST_THREAD = 20;
const LONGEST_LABEL = 8;
/** The short hashes of so few words could be the same by chance. */
const FEW_WORDS = 3;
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
  /** How many inputs quote another and say more, by whether they stay with it. */
  replies: { kept: number; parted: number };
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
  const distinct = new Set([...new Set(labels)].map(foldCell));
  if (areCategories(distinct.size, labels.length)) return false;
  const sample = [...distinct].slice(0, SAMPLED_LABELS);
  return sample.filter((label) => readWords(label).length > LONGEST_LABEL).length > sample.length / 2;
}

function groupByWording(inputs: LabelledInput[]): SameWording[] {
  const found = new Map<number, SameWording>();
  // Wordings share large buffers, since a buffer of its own costs each more than its words do.
  let buffer = new Uint16Array(0);
  for (const [at, { text, labels }] of inputs.entries()) {
    const words = readWords(text);
    if (!isProse(text, words)) continue;
    const key = hashWordsWidely(words);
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

/** Joins the texts that are exactly the same but for their template and asides. */
function linkRequests(texts: SameWording[], inputs: LabelledInput[], hasLabels: boolean): Clusters {
  const clusters = new Clusters(texts.length);
  const firstOfRequest = new Map<number, number>();
  for (const [at, { wording, members }] of texts.entries()) {
    const clauses = listRequestClauses(wording, hasLabels);
    const length = clauses.reduce((sum, [start, end]) => sum + end - start, 0);
    if (length === 0) continue;
    const words = length > FEW_WORDS ? [...wording] : readWords(inputs[members[0] as number]?.text ?? '');
    const key = hashWordsWidely(clauses.flatMap((clause) => words.slice(...clause)));
    if (!firstOfRequest.has(key)) firstOfRequest.set(key, at);
    clusters.join(firstOfRequest.get(key) as number, at);
  }
  return clusters;
}

/** `quoted` has, for each reply, the shortest text that it quotes. */
function linkTexts(
  texts: SameWording[],
  hasLabels: boolean,
): { near: Clusters; same: Clusters; threads: Clusters; quoted: Map<number, number> } {
  const near = new Clusters(texts.length, MOST_STEPS);
  const same = new Clusters(texts.length, MOST_STEPS);
  const threads = new Clusters(texts.length, MOST_STEPS);
  const quoted = new Map<number, number>();
  const wordings = texts.map(({ wording }) => wording);
  for (const [a, b] of listCandidates(wordings)) {
    if ([near, same].every((clusters) => clusters.findRoot(a) === clusters.findRoot(b))) continue;
    const { isNear, isSameRequest, isQuote, mayBeReply } = compareWordings(
      wordings[a] as Wording,
      wordings[b] as Wording,
      hasLabels,
    );
    if (isNear || isQuote) near.join(a, b);
    if (isSameRequest) same.join(a, b);
    if (isQuote) threads.join(a, b);
    if (mayBeReply || (isQuote && !isNear)) quoted.set(b, Math.min(a, quoted.get(b) ?? a));
  }
  return { near, same, threads, quoted };
}

/** For each input, a number that it shares with those that differ only in numbers, a template and asides. */
export function numberRequests(inputs: LabelledInput[]): number[] {
  const texts = groupByWording(inputs);
  markClauses(texts);
  const requests = linkRequests(texts, inputs, true);
  const numbers = inputs.map((_, at) => texts.length + at);
  for (const [text, { members }] of texts.entries()) for (const at of members) numbers[at] = requests.findRoot(text);
  return numbers;
}

/** The result depends on the order of the inputs, so the caller sorts them. */
export function findFamilies(inputs: LabelledInput[], fingerprints = new Set<number>()): Kinship {
  const texts = groupByWording(inputs);
  markClauses(texts);
  const hasLabels = new Set(texts.flatMap(({ labels }) => labels)).size > 1;
  const { near, same, threads, quoted } = linkTexts(texts, hasLabels);
  const requests = linkRequests(texts, inputs, hasLabels);
  const listMembers = (cluster: number[]): number[] => cluster.flatMap((at) => texts[at]?.members ?? []);
  const listClusters = (clusters: Clusters): number[][] => clusters.listJoined().map(listMembers);
  const { copies, extended } = findWrapped(texts, ({ members }) => inputs[members[0] as number]?.text ?? '');
  const listFamilies = (clusters: Clusters): number[][] => [
    ...listClusters(clusters),
    ...texts.flatMap(({ members }, at) => (members.length > 1 && clusters.countMembers(at) === 1 ? [members] : [])),
  ];

  const families = new Clusters(inputs.length);
  const together = new Clusters(inputs.length);
  // Where one word decides the label, the wide family has no main label. The copies of each wording still have one.
  for (const members of [
    ...[near, same].flatMap(listFamilies),
    ...listClusters(requests),
    ...copies.map(listMembers),
  ]) {
    if (!findMainLabel(countLabels(listLabels(inputs, members))).isClear) continue;
    families.joinAll(members);
    together.joinAll(members);
  }
  // A reply with another label is evidence of its own. Among the practice rows it would still show what it quotes.
  for (const members of listClusters(threads)) if (members.length <= LONGEST_THREAD) together.joinAll(members);
  for (const pair of extended) together.joinAll(listMembers(pair));
  const recognised = texts.flatMap(({ wording, members }) =>
    isKnownRequest(wording, fingerprints, hasLabels) ? members : [],
  );
  const findRoot = (text: number): number => together.findRoot(texts[text]?.members[0] as number);
  const kept = [...quoted].filter(([reply, text]) => findRoot(reply) === findRoot(text)).length;
  return { families, together, replies: { kept, parted: quoted.size - kept }, recognised };
}
