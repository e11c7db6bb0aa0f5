"""The kinds and relations for people, organisations, beliefs and some domains, and the packs that choose among them."""

from loregraph.engine.manifest import Manifest
from loregraph.model.schema import Kind, Relation

MANIFEST = Manifest(
    kinds=(
        Kind("place", "A location, real or logical.", parent="entity"),
        Kind("role", "A position, apart from whoever holds it."),
        Kind("phase", "A period of a project."),
        Kind("incident", "An outage or other mishap.", parent="event"),
        Kind("observation", "Something that was seen to happen.", parent="event"),
        Kind("belief", "What is held to be true for now."),
        Kind("hypothesis", "A belief that is being tested.", parent="belief"),
        Kind("principle", "A lasting rule of design or conduct."),
        Kind("evidence", "What speaks for or against a belief."),
        Kind("dataset", "A collection of data."),
        Kind("creative_work", "A book, film, design or the like."),
        Kind("software_project", "A program with those who make it.", parent="entity"),
        Kind("regulation", "A law or standard."),
        Kind("medical_entity", "A condition, drug, gene or the like.", parent="entity"),
        Kind("financial_instrument", "A security, loan or other contract.", parent="entity"),
        Kind("account", "An account that holds money or instruments.", parent="entity"),
        Kind("transaction", "A movement of money or instruments.", parent="event"),
    ),
    relations=(
        Relation("has_role", "It holds the target role."),
        Relation("played_role_during", "It held a role during the target phase."),
        Relation("occurred_at_place", "It happened at the target."),
        Relation("occurred_during_phase", "It happened in the target."),
        Relation("decided_by", "The target made this decision."),
        Relation("motivated_by", "The target is its reason."),
        Relation("resulted_in", "It led to the target."),
        Relation("supports_belief", "It is evidence for the target belief.", parent="supports"),
        Relation("contradicts_belief", "It is evidence against the target belief.", parent="contradicts"),
        Relation("generalizes_to", "The target is its general form."),
        Relation("instance_of_pattern", "It is a case of the target."),
        Relation("caused_incident", "It caused the target.", parent="resulted_in"),
        Relation("resolved_incident", "It ended the target."),
        Relation("owns_system", "It answers for the target."),
        Relation("depends_on_system", "It needs the target system.", parent="depends_on"),
        Relation("predicts", "It expects the target."),
        Relation("observes", "It is a sighting of the target."),
        Relation(
            "supersedes_by", "The target has taken its place. Only `supersedes`, the other way, changes a ranking."
        ),
        Relation("belongs_to_organization", "It is part of the target.", parent="part_of"),
        Relation("employs", "The target works for it."),
        Relation("tests_hypothesis", "It puts the target to the test."),
        Relation("broader", "The target is the wider concept."),
        Relation("exact_match", "The two are one concept under two names."),
        Relation("has_financial_instrument", "It holds the target."),
        Relation("executed_transaction", "It carried out the target."),
    ),
)
