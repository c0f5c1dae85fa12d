# Each test's description is its case's id. A test whose id starts with `no-` cannot keep its meaning.
prompts:
  - { label: plain, raw: "{{ message | trim }}" }
  - { label: chat, id: file://chat.json }
  - {
      label: "list:loop",
      raw: "{% for item in items %}{{ loop.index }}. {{ item.name | title }} {% endfor %}{{ message }}",
    }
defaultTest:
  prompts: [plain]
  vars: { firm: Acme, message: "  How many seats does {{firm}} have?  " }
tests:
  - {
      description: chat,
      prompts: [chat],
      vars: { message: 'Say "{{firm}}".' },
      assert: [{ type: contains, value: "{{firm}}" }],
    }
  - {
      description: loop,
      prompts: [list],
      vars: { items: [{ name: tea }, { name: jam }] },
      assert: [{ type: icontains, value: ACME }],
    }
  - {
      description: nested,
      vars: { message: "{{ who | upper }} asks", who: "a {{firm}} user" },
      assert: [{ type: regex, value: '^\d+$' }],
    }
  - {
      description: affixes,
      options: { prefix: "Q: ", suffix: " ({{firm}})" },
      assert: [{ type: starts-with, value: Acme }],
    }
  - { description: quoted-list, assert: [{ type: contains-all, value: '"2,500",seats' }] }
  - { description: any, assert: [{ type: icontains-any, value: [SEATS, "12"] }, { type: not-contains, value: Sorry }] }
  - { description: not-all, assert: [{ type: not-contains-all, value: [seats, Acme] }, { type: regex, value: e }] }
  - { description: equals, assert: [{ type: equals, value: 12 }] }
  - { description: equals-json, assert: [{ type: equals, value: { seats: 2500 } }] }
  - {
      description: not-equals-json,
      assert: [{ type: not-equals, value: { seats: 2500 } }, { type: contains, value: seats }],
    }
  - { description: json, assert: [{ type: is-json }] }
  - { description: not-json, assert: [{ type: not-is-json }, { type: contains, value: seats }] }
  - description: schema
    assert: [{ type: is-json, value: { type: object, required: [seats], properties: { seats: { type: integer } } } }]
  - {
      description: weights,
      threshold: 0.8,
      assert: [{ type: contains, value: seats, weight: 3 }, { type: contains, value: "500" }],
    }
  - {
      description: set,
      assert:
        [{ type: assert-set, threshold: 1, assert: [{ type: contains, value: Acme }, { type: contains, value: "2" }] }],
    }
  - { description: inline, assert: [{ type: javascript, value: "output.includes(context.vars.firm)" }] }
  - {
      description: statements,
      assert: [{ type: javascript, value: 'const words = output.split(" "); words.length > 2' }],
    }
  - { description: score, assert: [{ type: javascript, value: "output.length / 20", threshold: 0.9 }] }
  - { description: throws, assert: [{ type: not-javascript, value: "JSON.parse(output).seats === 2500" }] }
  - { description: half-result, assert: [{ type: javascript, value: 'output === "12" || ({ pass: true })' }] }
  - { description: file, assert: [{ type: javascript, value: file://scorers.mjs }] }
  - { description: named, assert: [{ type: javascript, value: "file://length.mjs:isShort", config: { most: 16 } }] }
  - { description: skill, assert: [{ type: skill-used, value: seats }] }
  - { description: not-skill, assert: [{ type: not-skill-used, value: seats }, { type: contains, value: s }] }
  - {
      description: no-threshold,
      threshold: 0.5,
      assert: [{ type: contains, value: seats }, { type: contains, value: Sorry }],
    }
  - { description: no-transform, assert: [{ type: equals, value: "12", transform: "output.slice(0, 2)" }] }
  - file://rows.csv
