"""Tells from a path what a text file is, what it is for, and by which words people ask for it."""

import posixpath
import re
from functools import lru_cache
from typing import Literal, NamedTuple

Purpose = Literal[
    "ci", "build", "schema", "config", "infrastructure", "style", "template", "manual", "source", "data", "other"
]


class Format(NamedTuple):
    name: str
    purpose: Purpose
    words: str = ""
    """Those by which people ask for such a file, with spaces between."""


UNKNOWN = Format("text", "other")

_Table = tuple[tuple[str, Purpose, str, str], ...]
_ENDINGS: _Table = (
    ("yaml", "config", "yaml yml cff", ""),
    ("json", "config", "json jsonc json5 webmanifest code-workspace", ""),
    ("toml", "config", "toml", ""),
    ("ini", "config", "ini cfg cnf desktop", ""),
    ("properties", "config", "properties", ""),
    ("conf", "config", "conf hocon kdl ron cue jsonnet libsonnet dhall pkl", ""),
    ("xml", "config", "xml plist config xsl xslt", ""),
    ("xml", "build", "csproj fsproj vbproj vcxproj props targets nuspec", "project dependencies"),
    ("xml", "schema", "xsd wsdl", "schema"),
    ("sql", "schema", "sql ddl psql pgsql cql", "sql database table schema"),
    ("prisma", "schema", "prisma", "database table schema model"),
    ("graphql", "schema", "graphql gql graphqls", "graphql schema api"),
    ("protobuf", "schema", "proto thrift capnp fbs avdl smithy", "schema api"),
    ("json", "schema", "avsc", "avro schema"),
    ("make", "build", "mk mak make am just", "make target build"),
    ("cmake", "build", "cmake", "cmake build"),
    ("gradle", "build", "gradle sbt", "build dependencies"),
    ("starlark", "build", "bazel bzl", "bazel build"),
    ("conf", "build", "nix cabal gemspec podspec spec ac m4", "build package"),
    ("dockerfile", "infrastructure", "dockerfile containerfile", "docker image container"),
    ("hcl", "infrastructure", "tf hcl nomad bicep", "terraform infrastructure"),
    ("ini", "infrastructure", "service socket timer", "systemd unit service"),
    ("css", "style", "css scss sass less styl pcss", "css style"),
    ("html", "template", "html htm xhtml astro cshtml razor jsp gohtml heex eex leex erb ejs", "template page"),
    ("html", "template", "j2 jinja jinja2 njk twig liquid hbs handlebars mustache tmpl tpl ftl", "template"),
    ("html", "template", "haml slim pug jade templ mako", "template page"),
    ("man", "manual", "1 2 3 4 5 6 7 8 9 man roff mdoc", "man page manual"),
    ("markup", "manual", "adoc asciidoc org pod rdoc texi tex textile", ""),
    ("elixir", "source", "ex exs", ""),
    ("erlang", "source", "erl hrl", ""),
    ("haskell", "source", "hs elm purs", ""),
    ("lua", "source", "lua luau", ""),
    ("lisp", "source", "clj cljs cljc edn lisp el scm rkt", ""),
    ("ocaml", "source", "ml mli fs fsx fsi", ""),
    ("perl", "source", "pl pm t r jl nim cr tcl awk coffee gd pyx pxd pxi", ""),
    ("shell", "source", "fish ps1 psm1", "script"),
    ("c-like", "source", "zig dart m mm groovy d v sv sol cu glsl hlsl wgsl metal gleam odin hx vala ino", ""),
    ("text", "source", "bat cmd vb pas f f90 f95 for adb ads cob cbl asm s vhd vhdl vim y l", ""),
    ("text", "data", "csv tsv psv dat geojson topojson har ipynb ics vcf eml mbox out golden diff patch", ""),
    ("text", "data", "ttl nt nq n3 owl rdf jsonld trig graphml gpx kml wkt rss atom opml srt vtt bak orig", ""),
)
_BY_ENDING = {
    f".{ending}": Format(name, purpose, words)
    for name, purpose, endings, words in _ENDINGS
    for ending in endings.split()
}
_CI = "ci continuous integration workflow pipeline job run"
_BY_PATH: tuple[tuple[str, str, Purpose, str], ...] = (
    (r"/\.(?:github|gitea|forgejo)/(?:workflows|actions)/.*\.ya?ml", "yaml", "ci", f"{_CI} github actions"),
    (r"/\.(?:circleci|buildkite|woodpecker|gitlab/ci)/.*\.ya?ml", "yaml", "ci", _CI),
    (
        r"/\.?(?:gitlab-ci|travis|drone|cirrus|appveyor|woodpecker|cloudbuild|[\w-]+-pipelines)\.ya?ml",
        "yaml",
        "ci",
        _CI,
    ),
    (r"/jenkinsfile[^/]*", "c-like", "ci", f"{_CI} jenkins"),
    (r"/(?:docker|container)file(?:[.-][^/]*)?", "dockerfile", "infrastructure", "docker image container"),
    (
        r"/(?:docker-)?compose[^/]*\.ya?ml",
        "yaml",
        "infrastructure",
        "docker compose service",
    ),
    (r"/(?:k8s|kubernetes|helm|charts|kustomize)/.*\.ya?ml", "yaml", "infrastructure", "kubernetes k8s deploy"),
    (r"/(?:procfile|caddyfile|vagrantfile|\.htaccess)|/nginx[^/]*\.conf", "conf", "infrastructure", "server deploy"),
    (r"/(?:(?:gnu)?makefile(?:\.\w+)?|\.?justfile)", "make", "build", "make target build"),
    (r"/cmakelists\.txt", "cmake", "build", "cmake build"),
    (r"/(?-i:BUILD|WORKSPACE)|/meson\.build", "starlark", "build", "build"),
    (r"/(?:package|composer|deno)\.json", "json", "build", "package dependencies"),
    (r"/(?:pyproject|cargo)\.toml|/pipfile", "toml", "build", "package dependencies build"),
    (r"/(?:setup\.cfg|tox\.ini)", "ini", "build", "package build"),
    (r"/(?:pom|build)\.xml", "xml", "build", "maven dependencies build"),
    (r"/(?:pubspec|taskfile|\.goreleaser|pnpm-workspace)\.ya?ml", "yaml", "build", "package build"),
    (r"/(?:go\.(?:mod|work)|gemfile|podfile|brewfile|rakefile|manifest\.in)", "conf", "build", "dependencies"),
    (r"/[\w-]*(?:requirements|constraints)[\w.-]*\.(?:txt|in)", "conf", "build", "pip dependencies"),
    (r"/(?:openapi|swagger|asyncapi)[^/]*\.ya?ml", "yaml", "schema", "api schema endpoint"),
    (r"/(?:openapi|swagger|asyncapi)[^/]*\.json|[./]schema\.json", "json", "schema", "api schema"),
    (r"/migrat\w+/.*\.sql", "sql", "schema", "sql database table migration"),
    (
        r"[./]env[.-](?:[\w-]+\.)?(?:example|sample|template|dist)|/(?:example|sample)\.env",
        "properties",
        "config",
        "environment variable",
    ),
    (r"/\.(?:editorconfig|gitmodules|flake8|pylintrc|coveragerc)", "ini", "config", ""),
    (r"/\.(?:eslint|prettier|babel|swc|stylelint|jshint)rc", "json", "config", ""),
    (r"/(?:\.dockerignore|\.nvmrc|\.[a-z]+-versions?|codeowners|robots\.txt)", "conf", "config", ""),
    (r"/\.mailmap", "text", "data", ""),
    (r"/(?:licen[cs]e|copying|notice)(?:-\w+)?", "text", "other", "license licence"),
)
_PATHS = f"(?i)(?:{'|'.join(f'({row[0]})' for row in _BY_PATH)})$"
_WRAPPERS = (".example", ".sample", ".dist", ".template", ".in", ".j2", ".tmpl", ".tpl", ".erb")


@lru_cache(maxsize=4096)
def format_of(path: str) -> Format:
    """Returns the format of the file at a path within its project, or `UNKNOWN`."""
    if found := re.search(_PATHS, f"/{path}"):
        return Format(*_BY_PATH[(found.lastindex or 1) - 1][1:])
    stem, ending = posixpath.splitext(path)
    if ending.lower() in _WRAPPERS and (inner := format_of(stem)) != UNKNOWN:  # as in nginx.conf.j2
        return inner
    if ending[1:].isdigit() and re.search(r"(?:\d|\.(?:log|so))$", stem):  # a version, or a rotated log
        return UNKNOWN
    return _BY_ENDING.get(ending.lower(), UNKNOWN)
