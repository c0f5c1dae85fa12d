# Stands in for the tracker in trials. The issues are invented.
tools:
  - name: search_issues
    description: Finds open and closed issues by the words in their title.
    inputSchema: { type: object, properties: { query: { type: string } }, required: [query] }
    replies:
      - after: create_issue
        reply: [{ id: PLAT-112, state: open, title: "{{create_issue.input.title}}" }]
      - when: export
        reply: [{ id: PLAT-87, state: open, title: Export jobs time out after 30 s }]
      - when: login
        reply: [{ id: PLAT-41, state: closed, title: Login returns 502 }]
      - reply: []
  - name: create_issue
    description: Files an issue.
    inputSchema:
      type: object
      properties: { title: { type: string }, body: { type: string } }
      required: [title, body]
    replies:
      - reply: { id: PLAT-112, state: open, title: "{{input.title}}" }
  - name: add_comment
    description: Comments on an issue.
    inputSchema: { type: object, properties: { id: { type: string }, body: { type: string } }, required: [id, body] }
    replies:
      - reply: Comment added to {{input.id}}.
  - name: close_issue
    description: Closes an issue.
    inputSchema: { type: object, properties: { id: { type: string } }, required: [id] }
    replies:
      - reply: Closed.
