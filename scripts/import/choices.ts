// What a test says of loading a skill. For the skill under test, that makes it a trigger, or decides its case's kind.
import type { Trigger } from '../formats/suite.ts';
import { oneLine } from '../workspace/text.ts';
import type { TargetSuite } from './draft.ts';
import { type Assertion, type ForeignTest, isSkipped, type Skipped, skip } from './types.ts';

/** One test may give both. */
export interface Fitted {
  test?: ForeignTest;
  trigger?: Trigger;
  skipped: Skipped[];
}

/** A plugin's skill is loaded as `plugin:name`. */
export const toSkillRule = (name: string): string => `Skill(${name}, *:${name})`;

function isAbout({ choice }: Assertion, name: string): boolean {
  return choice !== undefined && (choice.means?.(name) ?? true);
}

/** An agent gets the prompt of every case, so only a trigger can say whether it is chosen. */
function fitToAgent({ name, form, brief }: TargetSuite, test: ForeignTest): Fitted {
  const written = test.assertions.filter((item): item is Assertion => !isSkipped(item));
  const own = written.filter((item) => isAbout(item, name) && (item.choice?.isAgent || item.checks.length === 0));
  const preloaded = written.filter(
    ({ choice }) => !choice?.isAgent && brief?.skills.some((skill) => choice?.means?.(skill)),
  );
  const should = own[0]?.choice?.isUsed;
  const others = written.filter((item) => !own.includes(item) && !preloaded.includes(item));
  const drop = (items: Assertion[], why: string): Skipped[] => items.map(({ where }) => ({ where, why }));
  const assertions = test.assertions.filter((item) => isSkipped(item) || others.includes(item));
  const isTried = form.triggerHosts.length > 0;
  return {
    test: should === undefined || (should && others.length > 0) ? { ...test, assertions } : undefined,
    trigger: should !== undefined && isTried ? { prompt: test.prompt, should } : undefined,
    skipped: [
      ...test.assertions.filter(isSkipped),
      ...drop(preloaded, `${name} has this skill from the start, so no call loads it.`),
      ...drop(isTried ? [] : own, `Nothing chooses ${name}, so it has no triggers.`),
      ...drop(should === false ? others : [], `It checks an answer that ${name} is not meant to give.`),
    ],
  };
}

function fitToSkill({ name, uses }: TargetSuite, test: ForeignTest): Fitted {
  const written = test.assertions.filter((item): item is Assertion => !isSkipped(item));
  const own = written.filter((item) => isAbout(item, name) && !item.choice?.isAgent);
  const absent = written.filter(
    (item) => item.choice && !own.includes(item) && !uses.some((used) => isAbout(item, used)),
  );
  const wishes = new Set(own.map(({ choice }) => choice?.isUsed));
  const [should] = wishes;
  const isForAnother = absent.some(({ choice }) => choice?.isUsed) && !should;
  if (wishes.size > 1) skip(`It says both that ${name} is loaded and that it is not.`);
  if (isForAnother && should === undefined)
    skip(`It needs another skill or agent than ${name}. Import it into that one.`);

  const others = written.filter((item) => !own.includes(item));
  const dropped = isForAnother ? others : absent;
  const kept = others.filter((item) => !dropped.includes(item));
  const why = `It is about another skill or agent than ${name}, which trials do not have.`;
  const skipped = [...test.assertions.filter(isSkipped), ...dropped.map(({ where }) => ({ where, why }))];
  const rest = test.assertions.filter((item) => isSkipped(item) || kept.includes(item));
  if (should === undefined) return { test: { ...test, assertions: rest }, skipped };

  // A trigger is one line, and has no files of its own.
  const fitsTrigger = oneLine(test.prompt) === test.prompt.trim() && Object.keys(test.files).length === 0;
  const trigger = fitsTrigger ? { prompt: test.prompt, should } : undefined;
  if (trigger && kept.length === 0) return { trigger, skipped };
  // A representative case has to load the skill anyway, and a check of that would count against the baseline.
  const checks: Assertion['checks'] = should ? [] : [{ kind: 'tool-not-called', args: [toSkillRule(name)] }];
  const assertions = [...rest, { where: test.where, checks }];
  return { test: { ...test, assertions, isLoaded: should }, trigger: should ? undefined : trigger, skipped };
}

export function fitChoices(target: TargetSuite, test: ForeignTest): Fitted {
  return (target.form.isChosen ? fitToSkill : fitToAgent)(target, test);
}
