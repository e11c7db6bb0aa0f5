import { useAnswer } from "../api";
import { Box, Chip, Choice, Empty, Loaded, Page, Row, Tags, useMore, Warnings } from "../parts";
import { useParam } from "../route";
import { day } from "../words";

interface Finding {
  id: string;
  type: string;
  status: string;
  summary: string;
  severity?: string;
  author?: string;
  created_at: string;
  closure?: string;
  tags?: string[];
  cautions?: string[];
}

const STATUSES = ["open", "disputed", "resolved", "closed", "wont_fix", "superseded", "archived", "cold"];
const SEVERITIES = ["critical", "high", "medium", "low"];

export function Findings() {
  const [query, setQuery] = useParam("q");
  const [status, setStatus] = useParam("status");
  const [severity, setSeverity] = useParam("severity");
  const [tag, setTag] = useParam("tag");
  const [limit, more] = useMore(50);
  const tags = useAnswer<Record<string, number>>("findings/tags").value ?? {};
  const answer = useAnswer<{ findings: Finding[]; warnings?: string[] }>("findings/search", {
    query: query.trim() || null,
    status: status || null,
    severity: severity || null,
    tags: tag ? [tag] : [],
    view: "full",
    details: false,
    budget: 1_000_000,
    limit,
  });
  const row = (finding: Finding) => (
    <Row key={finding.id} id={finding.id}>
      <b>{finding.summary}</b>
      <span class="bar">
        <Chip word={finding.status} />
        <Chip word={finding.closure === "undeclared" ? null : finding.closure} />
        <Chip word={finding.type} />
        <Chip word={finding.severity} />
        <Tags tags={finding.tags} />
        <small class="end">{[finding.author, day(finding.created_at)].filter(Boolean).join(" · ")}</small>
      </span>
      {finding.cautions?.map((caution) => (
        <small key={caution} class="caution">
          {caution}
        </small>
      ))}
    </Row>
  );
  return (
    <Page title="Findings" about="What the team's agents have learned. Open one to close it.">
      <div class="bar ask">
        <Box label="Search findings" value={query} onChange={setQuery} />
        <Choice label="Filter by status" value={status} onChange={setStatus} options={STATUSES} none="any status" />
        <Choice
          label="Filter by severity"
          value={severity}
          onChange={setSeverity}
          options={SEVERITIES}
          none="any severity"
        />
        <Choice label="Filter by tag" value={tag} onChange={setTag} options={Object.keys(tags)} none="any tag" />
      </div>
      <Loaded answer={answer}>
        {({ findings, warnings }) => (
          <>
            <Warnings of={warnings} />
            {findings.length ? (
              <div class="card list">{findings.map(row)}</div>
            ) : query || status || severity || tag ? (
              <Empty title="No finding matches">Loosen a filter, or try other words.</Empty>
            ) : (
              <Empty title="No findings yet" command='loregraph findings store "The pool leaks." --type bug_found'>
                Agents store them through the findings toolset. So can you.
              </Empty>
            )}
            {more(findings.length)}
          </>
        )}
      </Loaded>
    </Page>
  );
}
