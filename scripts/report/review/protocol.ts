// What the review page and its server say to each other. Every `html` was made by `markup`, so its values are escaped.

export type PageMark = 'good' | 'bad';

/** A reply's mark and note. Without a mark, the note is empty. */
export interface PageAnswer {
  mark?: PageMark;
  note: string;
}

export interface PageState {
  title: string;
  /** What the two buttons answer. */
  question: string;
  canMakeCase: boolean;
  /** In the queue's order. The user is asked for those that are `isWanted`, and may go on to the rest. */
  items: { id: string; mark?: PageMark; isWanted: boolean }[];
  endingHtml: string;
}

export interface PageReply extends PageAnswer {
  id: string;
  html: string;
  /** Empty until the reply is marked, so that the judge cannot sway the user. */
  judgeHtml: string;
  /** A case made of it would have nothing to check but the note. */
  caseNeedsNote: boolean;
}

export interface PageChange {
  id: string;
  /** What this tab last knew. The change is refused if another tab or a spreadsheet has changed it since. */
  from: PageAnswer;
  to: PageAnswer;
}

/** Each is a POST of JSON to `/api/NAME`. */
export interface PageCalls {
  enter: { request: { code: string }; response: { token: string } };
  state: { request: object; response: PageState };
  reply: { request: { id: string }; response: PageReply };
  change: { request: PageChange; response: { isSaved: boolean; reply: PageReply; state: PageState } };
  case: { request: { id: string }; response: { message: string } };
  finish: { request: object; response: object };
}
