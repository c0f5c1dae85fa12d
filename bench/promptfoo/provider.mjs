/** Gives the same scripted reply to every prompt. */
export default class {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return 'scripted';
  }

  async callApi() {
    const { reply, skills = [] } = this.config;
    return { output: reply, metadata: { skillCalls: skills.map((name) => ({ name })) } };
  }
}
