// What `status` and `deliver` say of an exam.
import type { ExamTotals, VerdictRecord } from '../workspace/evidence.ts';

export interface HostExam extends Omit<ExamTotals, 'confusion'> {
  host: string;
}

/** An exam that is yet to be taken is listed only if it comes from git history or has a judge. */
export function listSummarisedExams(verdicts: Pick<VerdictRecord, 'environment' | 'exam'>[]): HostExam[] | undefined {
  const exams = verdicts.flatMap(({ environment, exam }) => {
    if (!exam?.total && !exam?.commits && !exam?.judged) return [];
    const { confusion, ...totals } = exam;
    return [{ host: environment.backend, ...totals }];
  });
  return exams.length > 0 ? exams : undefined;
}

/** The checks and groups that are clearly under the goal, in a sentence for each host that has any. */
export function listWeakSpots(verdicts: Pick<VerdictRecord, 'environment' | 'findings'>[]): string[] {
  return verdicts.flatMap(({ environment, findings = [] }) =>
    findings
      .filter(({ code }) => code === 'exam-weak-spots')
      .map(({ text }) => (verdicts.length > 1 ? `On ${environment.backend}. ${text}` : text)),
  );
}

export function listEveryTime(verdicts: Pick<VerdictRecord, 'environment' | 'everyTime'>[]): string[] {
  return verdicts.flatMap(({ environment, everyTime }) =>
    everyTime ? `${verdicts.length > 1 ? `On ${environment.backend}. ` : ''}${everyTime}` : [],
  );
}

export function describeExams(exams: HostExam[] = []): string[] {
  return exams.map(({ host, summary }) => (exams.length > 1 ? `On ${host}. ${summary}` : summary));
}
