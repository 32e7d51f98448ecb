import * as z from 'zod';

export const POLICY_VERSION = 1;

const NOT_A_RULE = 'expected a rule, such as Bash(npm test *), or a map with "rule"';

// The pattern is for editors. The broker parses each rule itself, and can then say what is wrong with it.
const RULE_SYNTAX = {
  pattern: String.raw`^\s*(?:[^\s(),]+|(?:Bash|Read|Grep|Glob|Edit|Write|MultiEdit|NotebookEdit|WebFetch|Folder|Skill|Agent|Task)\(\s*\S[\s\S]*\))\s*$`,
};

const ruleText = z.string(NOT_A_RULE).meta({
  id: 'rule',
  description: 'Tool or Tool(specifier).',
  examples: [
    'Bash(npm test *)',
    'Read(~/notes/**)',
    'Edit(./src/**)',
    'WebFetch(domain:example.com)',
    'mcp__github__get_*',
  ],
  ...RULE_SYNTAX,
});

const examples = z
  .array(z.string('expected an example in quotes, such as "Bash(git push)"').meta(RULE_SYNTAX))
  .nullable()
  .meta({ id: 'examples' });

const explainedRule = z
  .strictObject({
    rule: ruleText,
    reason: z.string().nullish().describe('Told to the model, shown by check, and written to the audit log.'),
    routineOnly: z
      .boolean('expected true or false')
      .nullish()
      .describe('Like a remembered rule, this allow rule never approves publishing, discarding work or inline code.'),
    matches: examples.optional().describe('Requests that the rule must match. Checked at load.'),
    notMatches: examples.optional().describe('Requests that it must not match. Checked at load.'),
  })
  .meta({ id: 'explainedRule' });

/** A key with nothing after it is an empty list. */
const rules = z
  .array(z.union([ruleText, explainedRule], NOT_A_RULE))
  .nullable()
  .meta({ id: 'rules' });

export const policySchema = z
  .strictObject({
    version: z
      .literal(POLICY_VERSION, {
        error: ({ input }) =>
          `version is ${JSON.stringify(input) ?? 'missing'}; this broker reads "version: ${POLICY_VERSION}"`,
      })
      .describe('The version of this format.'),
    allow: rules.optional().describe('Approved without a prompt, if rules cover every part.'),
    ask: rules.optional().describe('Left to a person, whatever else would approve it.'),
    deny: rules.optional().describe('Rejected without a prompt.'),
    $schema: z.unknown().optional().describe('Where an editor finds this schema. The broker ignores it.'),
  })
  .meta({
    title: 'acp-broker policy',
    description: 'Rules for acp-broker --policy. The strictest match wins, in any order.',
  });

export type RuleLists = Pick<z.output<typeof policySchema>, 'allow' | 'ask' | 'deny'>;
export type RuleEntry = z.output<typeof explainedRule>;
