"""Small projects in shell, Kotlin, Scala, Swift, PHP, Vue and Svelte, each with every edge that it should give."""

MORE = {}

MORE["shell"] = (
    """
    --- lib/log.sh
    readonly LEVEL=info
    log::info() { echo "$LEVEL $1"; on_log; }
    quiet() { local LEVEL=none; echo "$LEVEL"; }
    --- bin/deploy.sh
    DIR="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"
    source "$DIR/../lib/log.sh"
    function cleanup { rm -f x; }
    on_log() { :; }
    main() {
      trap 'cleanup; exit' EXIT
      version=$(log::info start)
      "$(dirname "$0")"/build.sh
      compile
    }
    main "$@"
    --- bin/build.sh
    . /etc/lib/log.sh
    compile() { cleanup; echo quiet; }
    --- test/helper.bash
    prepare() { :; }
    --- test/deploy.bats
    load helper
    @test "it deploys, twice" {
      run prepare
      bash bin/deploy.sh
    }
    """,
    {
        "calls": "main > cleanup log.info; log.info > on_log; bin/deploy.sh > main; test_it_deploys_twice > prepare",
        "references": "log.info > LEVEL; bin/deploy.sh > DIR",
        "imports": "bin/deploy.sh > lib/log.sh bin/build.sh; test/deploy.bats > test/helper.bash bin/deploy.sh",
    },
)
