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

MORE["kotlin"] = (
    """
    --- src/shop/Tax.kt
    package shop

    const val LIMIT = 3
    interface Priced {
      fun total(): Int
    }
    open class Tax(val percent: Int) {
      val label: String get() = "tax".shout()
      open fun rate(): Int = round(LIMIT)
      infix fun over(other: Int) = 1
      companion object {
        fun standard() = Tax(1)
      }
    }
    object Rates {
      fun lookUp(): Tax? = null
    }
    fun round(n: Int) = n
    fun configure(block: Tax.() -> Unit) {}
    expect class Clock {
      fun now(): Int
    }
    fun String.shout() = this
    fun Tax.doubled() = rate() * 2
    --- src/shop/Ledger.java
    package shop;
    public class Ledger {
      public void record(app.Cart cart) { cart.getTax().rate(); TaxKt.round(1); Rates.INSTANCE.lookUp(); }
      void other(Tax tax) { tax.doubled(); }
    }
    --- src/app/Cart.kt
    package app

    import shop.Tax as Levy
    import shop.Ledger
    import shop.*

    class Box<T>(item: T)
    class Cart(val tax: Levy?, private val items: List<Priced>) : Priced {
      private val ledger by lazy { Ledger() }
      override fun total(): Int {
        items.forEach { it.total() }
        return tax?.doubled() ?: 0
      }
      fun save() = ledger.record(this)
      fun scoped() = Levy.standard().apply { rate() }.let { levy -> levy over 2 }
      fun boxed() {
        val box = Box<Int>(1)
        println(Rates.lookUp()!!.label)
      }
      fun `looks alike`(file: java.io.File, round: (Int) -> Int) {
        file.shout()
        round(1)
        file.apply { delete() }.let { it.total() }
      }
    }
    class Reduced : Levy(5) {
      override fun rate() = super.rate()
    }
    fun timed(clock: Clock) = configure { over(clock.now()) }
    --- jvm/shop/Clock.kt
    package shop

    @OptIn(Unsafe::class)
    actual class Clock {
      actual fun now() = 1
    }
    --- build.gradle.kts
    fun version() = "1"
    tasks.register("show") { version() }
    """,
    {
        "calls": """
            Tax.label > String.shout; Tax.rate > round; Tax.standard > Tax; Tax.doubled > Tax.rate Reduced.rate
            Ledger.record > Tax.rate Reduced.rate round Rates.lookUp; Cart > Ledger; Cart.save > Ledger.record
            Cart.total > Priced.total Cart.total Tax.doubled; Cart.scoped > Tax.standard Tax.rate Tax.over
            Cart.boxed > Box Rates.lookUp; Reduced > Tax; Reduced.rate > Tax.rate; build.gradle.kts > version
            timed > configure Tax.over src/shop/Tax.kt::Clock.now jvm/shop/Clock.kt::Clock.now
            """,
        "inherits": "Cart > Priced; Reduced > Tax; jvm/shop/Clock.kt::Clock > src/shop/Tax.kt::Clock",
        "overrides": """
            Cart.total > Priced.total; Reduced.rate > Tax.rate
            jvm/shop/Clock.kt::Clock.now > src/shop/Tax.kt::Clock.now
            """,
        "imports": "src/app/Cart.kt > src/shop/Tax.kt src/shop/Ledger.java",
    },
)
