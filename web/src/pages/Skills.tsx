import { useAnswer } from "../api";
import { Box, Chip, Choice, Empty, Loaded, Meter, Page, Row, useMore } from "../parts";
import { useParam } from "../route";
import type { Node } from "../types";
import { count } from "../words";

type Skill = { node: Node; trust: number; feedback: number; heuristics: number; constraints: number; steps: number };

const LEVELS: [number | undefined, string, string][] = [
  [1, "Capabilities", "what can be done"],
  [2, "Procedures", "how, step by step"],
  [3, "Heuristics", "what tends to work"],
  [4, "Constraints", "what goes wrong"],
  [undefined, "Other pages", "without a level"],
];
const STATUSES = ["unverified", "self_tested", "peer_reviewed", "community_tested", "bugged", "deprecated"];

function Card({ node, trust, feedback, heuristics, constraints, steps }: Skill) {
  const attached = Object.entries({ step: steps, heuristic: heuristics, constraint: constraints, report: feedback });
  return (
    <div class="card">
      <Row id={node.id}>
        <b>{node.title}</b>
        <span class="bar">
          <Chip word={node.status} />
          {feedback > 0 && <Meter share={trust} label={`Trust ${trust.toFixed(2)}`} />}
          <small>{attached.flatMap(([noun, number]) => (number ? count(number, noun) : [])).join(" · ")}</small>
        </span>
      </Row>
    </div>
  );
}

export function Skills() {
  const [words, setWords] = useParam("q");
  const [status, setStatus] = useParam("status");
  const [limit, more] = useMore(250);
  const answer = useAnswer<Skill[]>("skills/list", { status: status || null, limit });
  function level([number, title, about]: (typeof LEVELS)[0], all: Skill[]) {
    const held = all.filter(
      ({ node }) => node.props.level === number && node.title.toLowerCase().includes(words.toLowerCase()),
    );
    if (!held.length && !number) return null;
    return (
      <section key={title} aria-label={title}>
        <h2>
          {title} <small>{number ? `level ${number}: ${about}` : about}</small>
        </h2>
        <div class="cards">
          {held.length ? held.map((skill) => <Card key={skill.node.id} {...skill} />) : <p class="muted">None.</p>}
        </div>
      </section>
    );
  }
  return (
    <Page title="Skills" about="The agents' know-how, from the general to the particular.">
      <div class="bar ask">
        <Box label="Filter by title" value={words} onChange={setWords} />
        <Choice label="Filter by status" value={status} onChange={setStatus} options={STATUSES} none="any status" />
      </div>
      <Loaded answer={answer}>
        {(all) =>
          all.length || status ? (
            [LEVELS.map((one) => level(one, all)), more(all.length)]
          ) : (
            <Empty title="No skills yet" command="loregraph init --starter">
              Begin with a small set, or ingest a folder of SKILL.md files.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
