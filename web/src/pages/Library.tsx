import { useAnswer } from "../api";
import { Chip, Empty, Loaded, Page, Row, useMore, Warnings } from "../parts";
import { href, nodeHref, useParam } from "../route";
import { count } from "../words";

type Base = { name: string; articles: number; uncompiled: number; concepts: string[]; questions: string[] };
type Listed = {
  id: string;
  ref: string;
  title: string;
  authors: string[];
  date?: string;
  doi?: string;
  pages?: number;
  archived: boolean;
};
type Said = { id: string; text: string };
type Health = {
  contradictions: { one: Said; other: Said; suspected: boolean }[];
  orphans: string[];
  gaps: string[];
  warnings: string[];
};

function Checked({ name }: { name: string }) {
  const answer = useAnswer<Health>("library/health", { name });
  return (
    <Loaded answer={answer}>
      {({ contradictions, orphans, gaps }) => (
        <>
          <p class="muted">
            {[
              count(contradictions.length, "contradiction"),
              count(orphans.length, "orphan"),
              count(gaps.length, "gap"),
            ].join(" · ")}
          </p>
          {contradictions.slice(0, 5).map(({ one, other, suspected }) => (
            <p key={one.id + other.id} class="notice warn">
              <a href={nodeHref(one.id)}>{one.text}</a> {suspected ? "may contradict" : "contradicts"}{" "}
              <a href={nodeHref(other.id)}>{other.text}</a>
            </p>
          ))}
          {gaps.length > 0 && <p class="muted">Without an article: {gaps.slice(0, 12).join(", ")}</p>}
        </>
      )}
    </Loaded>
  );
}

function Contents({ name }: { name: string }) {
  const answer = useAnswer<{ base: Base; articles: Listed[] }>("library/index", { name });
  const [limit, more] = useMore(100, 10_000);
  const row = ({ id, ref, title, authors, date, doi, pages, archived }: Listed) => (
    <Row key={id} id={id}>
      <b>
        {title} <Chip word={archived ? "archived" : null} />
      </b>
      <small>{[ref, authors.join(", "), date, pages && count(pages, "page"), doi].filter(Boolean).join(" · ")}</small>
    </Row>
  );
  return (
    <Loaded answer={answer}>
      {({ base, articles }) => (
        <div class="two">
          <div>
            <h2>Articles</h2>
            <Warnings
              of={
                base.uncompiled
                  ? [
                      `the concepts and claims of ${count(base.uncompiled, "article")} wait for "loregraph library update ${name}"`,
                    ]
                  : []
              }
            />
            <div class="card list">{articles.slice(0, limit).map(row)}</div>
            {more(articles.length)}
          </div>
          <div>
            {base.concepts.length > 0 && <h2>Concepts</h2>}
            <div class="bar">
              {base.concepts.map((concept) => (
                <a key={concept} class="chip" href={href({ q: concept }, "context")}>
                  {concept}
                </a>
              ))}
            </div>
            {base.questions.length > 0 && <h2>Questions to ask</h2>}
            {base.questions.map((question) => (
              <p key={question}>
                <a href={href({ q: question }, "context")}>{question}</a>
              </p>
            ))}
            <h2>Health</h2>
            <Checked name={name} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

export function Library() {
  const answer = useAnswer<Base[]>("library/list");
  const name = useParam("base")[0] || answer.value?.find((base) => base.articles)?.name;
  return (
    <Page title="Library" about="Documents by knowledge base, with their concepts and where they disagree.">
      <Loaded answer={answer}>
        {(bases) =>
          name ? (
            <>
              <div class="bar">
                {bases.map((base) => (
                  <a key={base.name} class="button" aria-current={base.name === name} href={href({ base: base.name })}>
                    {base.name} <small>{base.articles}</small>
                  </a>
                ))}
              </div>
              <Contents key={name} name={name} />
            </>
          ) : (
            <Empty title="No documents yet" command="loregraph library ingest papers ./pdfs">
              Make a knowledge base of PDFs, Word files, web pages or Markdown.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
