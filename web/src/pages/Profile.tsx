import { useState } from "preact/hooks";
import { useAnswer, who, write } from "../api";
import { Action, Box, Choice, Empty, Loaded, Page, Problem, useAction } from "../parts";
import { day, grouped } from "../words";

type Trait = { id: string; category: string; text: string; date: string; scope: string };

const CATEGORIES = ["rule", "preference", "style", "expertise", "context", "interest", "education"];

function Adder() {
  const [category, setCategory] = useState("preference");
  const [text, setText] = useState("");
  const { busy, error, run } = useAction();
  function submit(event: Event) {
    event.preventDefault();
    void run(() => write("profile/set", { category, text }).then(() => setText("")));
  }
  return (
    <form class="bar ask" onSubmit={submit}>
      <Choice label="Category" value={category} onChange={setCategory} options={CATEGORIES} />
      <Box label="Trait" hint="Something that agents should know about you" value={text} onChange={setText} />
      <button type="submit" class="primary" disabled={busy || !text.trim()}>
        Add
      </button>
      <Problem error={error} />
    </form>
  );
}

export function Profile() {
  const personal = who.value?.personal;
  const answer = useAnswer<{ traits: Trait[]; replaced: Trait[] }>("profile/show", personal ? {} : null);
  const row = ({ id, text, date, scope }: Trait) => (
    <div key={id} class="row">
      <div class="bar">
        <span class="grow">{text}</span>
        <small>{scope === "everywhere" ? "All projects" : "This project"}</small>
        <small>{day(date)}</small>
        <Action
          tone="wary"
          question="This erases it from your profile, wherever it holds."
          work={() => write("profile/remove", { ref: id })}
        >
          Forget
        </Action>
      </div>
    </div>
  );
  return (
    <Page title="Profile" about="What agents know about you in this project. No server shows it to anyone else.">
      {personal ? (
        <Adder />
      ) : (
        <Empty title="A profile is shown only to its owner" command="loregraph ui">
          Open the address that this command prints on your own machine.
        </Empty>
      )}
      <Loaded answer={answer}>
        {({ traits, replaced }) => (
          <>
            {!traits.length && (
              <Empty title="Agents know nothing about you yet" command="loregraph onboard">
                Add something above, or answer a few questions.
              </Empty>
            )}
            {[...grouped(traits, (trait) => trait.category), ...grouped(replaced, () => "replaced by later ones")].map(
              ([title, held]) => (
                <section key={title}>
                  <h2 class="capital">{title}</h2>
                  <div class="card list">{held.map(row)}</div>
                </section>
              ),
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
