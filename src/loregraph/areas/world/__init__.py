"""The kinds and relations for people, organisations, beliefs and some domains, and the packs that choose among them."""

from loregraph.engine.manifest import Manifest
from loregraph.model.frozen import replace
from loregraph.model.recipes import HYBRID
from loregraph.model.schema import Kind, Relation

MANIFEST = Manifest(
    kinds=(
        Kind(
            "place",
            "A location, real or logical.",
            parent="entity",
            aliases="location",
            aligned="bfo:0000004 schema:Place prov:Location",
        ),
        Kind("role", "A position, apart from whoever holds it.", aligned="bfo:0000023 prov:Role"),
        Kind("phase", "A period of a project.", aliases="period", aligned="bfo:0000008 time:ProperInterval"),
        Kind("incident", "An outage or other mishap.", parent="event", aliases="outage"),
        Kind("observation", "Something that was seen to happen.", parent="event"),
        Kind(
            "belief", "What is held to be true for now.", aliases="assumption", aligned="bfo:0000020", disjoint="fact"
        ),
        Kind("hypothesis", "A belief that is being tested.", parent="belief"),
        Kind("principle", "A lasting rule of design or conduct."),
        Kind("evidence", "What speaks for or against a belief."),
        Kind("dataset", "A collection of data.", aligned="schema:Dataset"),
        Kind("creative_work", "A book, film, design or the like.", aligned="schema:CreativeWork"),
        Kind(
            "software_project",
            "A program with those who make it.",
            parent="entity",
            aliases="project repository",
            aligned="bfo:0000004 foaf:Project",
        ),
        Kind("regulation", "A law or standard.", aliases="law", aligned="schema:Legislation"),
        Kind("medical_entity", "A condition, drug, gene or the like.", parent="entity", aligned="schema:MedicalEntity"),
        Kind(
            "financial_instrument",
            "A security, loan or other contract.",
            parent="entity",
            aligned="bfo:0000031 fibo-fi:FinancialInstrument",
        ),
        Kind(
            "account",
            "An account that holds money or instruments.",
            parent="entity",
            aligned="bfo:0000031 fibo-caa:Account",
        ),
        Kind(
            "transaction",
            "A movement of money or instruments.",
            parent="event",
            aligned="fibo-caa:IndividualTransaction",
        ),
    ),
    protected_kinds=(
        *("note", "fact", "person", "concept", "conversation", "turn", "agent", "tool", "skill", "knowledge_base"),
        *("episode", "critique", "reflection", "goal", "policy", "prompt"),
    ),
    views={
        "temporal": replace(
            HYBRID,
            kinds=("turn", "episode", "event", "decision", "phase"),
            half_life=13.5,  # 5% a day
        ),
        "causal": replace(
            HYBRID,
            kinds=("episode", "step", "tool_call", "outcome", "critique", "incident", "decision"),
            follows=(
                *("call_of", "outcome_of", "critique_of", "undone_by"),
                *("resulted_in", "resolved_incident", "motivated_by"),
            ),
        ),
        "entity": replace(
            HYBRID,
            kinds=("entity", "role", "symbol"),
            follows=("has_role", "employs", "belongs_to_organization", "owns_system", "depends_on", "inherits"),
        ),
        "epistemic": replace(
            HYBRID,
            kinds=("belief", "claim", "fact", "principle", "evidence"),
            follows=("supports", "contradicts", "builds_on", "exemplifies", "cites", "tests_hypothesis"),
        ),
    },
    relations=(
        Relation("has_role", "It holds the target role.", range="role"),
        Relation("played_role_during", "It held a role during the target phase."),
        Relation(
            "occurred_at_place",
            "It happened at the target.",
            chains=("occurred_at_place part_of",),
            range="place",
            aliases="located_at",
            aligned="prov:atLocation",
        ),
        Relation(
            "occurred_during_phase",
            "It happened in the target.",
            range="phase",
            chains=("occurred_during_phase part_of",),
        ),
        Relation("decided_by", "The target made this decision."),
        Relation("motivated_by", "The target is its reason."),
        Relation("resulted_in", "It led to the target.", aliases="causes caused led_to"),
        Relation("supports_belief", "It is evidence for the target belief.", parent="supports", range="belief"),
        Relation(
            "contradicts_belief", "It is evidence against the target belief.", parent="contradicts", range="belief"
        ),
        Relation("generalizes_to", "The target is its general form."),
        Relation("instance_of_pattern", "It is a case of the target."),
        Relation("caused_incident", "It caused the target.", parent="resulted_in", range="incident"),
        Relation("resolved_incident", "It ended the target.", range="incident"),
        Relation("owns_system", "It answers for the target.", aliases="owns maintains"),
        Relation("depends_on_system", "It needs the target system.", parent="depends_on"),
        Relation("predicts", "It expects the target."),
        Relation("observes", "It is a sighting of the target."),
        Relation(
            "supersedes_by", "The target has taken its place. Only `supersedes`, the other way, changes a ranking."
        ),
        Relation(
            "belongs_to_organization",
            "It is part of the target.",
            parent="part_of",
            range="organization",
            aliases="member_of works_for",
            aligned="schema:memberOf",
        ),
        Relation("employs", "The target works for it.", aligned="schema:employee"),
        Relation("tests_hypothesis", "It puts the target to the test."),
        Relation(
            "broader",
            "The target is the wider concept.",
            transitive=True,
            acyclic=True,
            inverse="narrower",
            aliases="broader_concept",
            aligned="skos:broader skos:broaderTransitive",
            disjoint="related_to",
        ),
        Relation(
            "exact_match",
            "The two are one concept under two names.",
            parent="close_match",
            symmetric=True,
            transitive=True,
            aliases="same_as synonym_of",
            aligned="skos:exactMatch",
            disjoint="broad_match",
        ),
        Relation("narrower", "The target is the narrower concept.", aligned="skos:narrower skos:narrowerTransitive"),
        Relation(
            "close_match",
            "The two concepts are much alike.",
            symmetric=True,
            aliases="similar_to",
            aligned="skos:closeMatch",
        ),
        Relation(
            "broad_match",
            "The target is a wider concept of another vocabulary.",
            parent="broader",
            aligned="skos:broadMatch",
        ),
        Relation(
            "subclass_of",
            "Whatever is one of it is one of the target.",
            transitive=True,
            acyclic=True,
            aliases="kind_of type_of",
        ),
        Relation("instance_of", "It is one of the target.", chains=("instance_of subclass_of",), aliases="is_a"),
        Relation("provides", "It offers the target.", inverse="provided_by", aliases="offers"),
        Relation("provided_by", "The target offers it.", aligned="schema:provider"),
        Relation("has_financial_instrument", "It holds the target."),
        Relation("executed_transaction", "It carried out the target."),
    ),
)
