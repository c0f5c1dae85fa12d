export default (output, context) => ({ pass: output.includes(context.vars.firm), score: 1, reason: 'Names the firm.' });
