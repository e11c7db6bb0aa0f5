import { useAnswer } from "../api";
import { Action, Box, Choice, Empty, Loaded, Meter, Page, Warnings } from "../parts";
import { nodeHref, useNumber, useParam } from "../route";
import { count } from "../words";

type Given = { text: string; tokens: number; sources: string[]; warnings: string[] };

const RECIPES = ["hybrid", "keyword", "vector", "semantic", "temporal", "causal", "entity", "epistemic"];

/** The block to the letter, with its citations as links. */
const Block = ({ text }: { text: string }) => (
  <pre class="card block">
    {text.split(/(?<=\n)/).map((line) => {
      const [, ref, rest] = /^\[(.+?)\]((?: |\n).*)$/s.exec(line) ?? [];
      if (!ref) return line.startsWith(">") ? line : <span class="muted">{line}</span>;
      return (
        <b key={line}>
          [<a href={nodeHref(ref, Number(/:(\d+)$/.exec(ref)?.[1]))}>{ref}</a>]{rest}
        </b>
      );
    })}
  </pre>
);

export function Context() {
  const [query, setQuery] = useParam("q");
  const [budget, setBudget] = useNumber("budget", 2000);
  const [recipe, setRecipe] = useParam("recipe", RECIPES[0]);
  const answer = useAnswer<Given>("context", query.trim() ? { query, budget: budget, recipe } : null);
  return (
    <Page title="Context" about="Exactly what an agent gets when it asks this question.">
      <div class="bar ask">
        <Box label="Question" hint="Ask what an agent would ask" value={query} onChange={setQuery} />
        <Choice label="View" value={recipe} onChange={setRecipe} options={RECIPES} />
      </div>
      <label class="bar slider">
        Budget
        <input
          type="range"
          min={100}
          max={8000}
          step={50}
          value={budget}
          onInput={(event) => setBudget(event.currentTarget.value)}
        />
        <span>{count(budget, "token")}</span>
      </label>
      {!query.trim() && <Empty title="Ask a question">Then drag the budget to see what an agent gains or loses.</Empty>}
      <Loaded answer={answer}>
        {({ text, tokens, sources, warnings }) => (
          <>
            <Warnings of={warnings} />
            {text ? (
              <>
                <div class="bar">
                  <Meter share={tokens / budget} label="The share of the budget that is used" />
                  <span class="muted grow">
                    {count(tokens, "token")} from {count(sources.length, "source")}
                  </span>
                  {navigator.clipboard && <Action work={() => navigator.clipboard.writeText(text)}>Copy</Action>}
                </div>
                <Block text={text} />
              </>
            ) : (
              <Empty title="An agent would get nothing">
                Nothing in the graph is relevant, or none of it fits this budget.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
