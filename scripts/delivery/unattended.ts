// What `status` and `deliver` say of an agent that hands some tasks to a person.
import type { ExamTotals, VerdictRecord } from '../workspace/evidence.ts';

export interface HostExam extends Omit<ExamTotals, 'confusion'> {
  host: string;
}

/** Nothing, for an agent that flags no tasks. */
export function listUnattendedExams(verdicts: VerdictRecord[]): HostExam[] | undefined {
  const exams = verdicts.flatMap(({ environment, exam }) => {
    if (!exam?.unattended) return [];
    const { confusion, ...totals } = exam;
    return [{ host: environment.backend, ...totals }];
  });
  return exams.length > 0 ? exams : undefined;
}

export function describeExams(exams: HostExam[] = []): string[] {
  return exams.map(({ host, summary }) => (exams.length > 1 ? `On ${host}. ${summary}` : summary));
}
