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

MORE["php"] = (
    r"""
    --- src/Shop/Tax.php
    <?php
    namespace Shop;

    interface Priced { public function total(): int; }
    trait Logs { public function log() {} }
    class Tax {
        const LIMIT = 3;
        public function __construct() {}
        public static function standard(): static { return new static(); }
        public function rate() { return round_up(self::LIMIT) + self::base(); }
        protected static function base() {}
        public function log() {}
    }
    --- src/App/Cart.php
    <?php
    namespace App;

    use Shop\{Tax as Levy, Priced};
    use Shop\Logs;
    use Vendor\Tax;

    class Reduced extends Levy {
        use Logs;
        public function rate() { $this->log(); return parent::rate(); }
        protected static function base() {}
    }
    class Cart implements Priced {
        private ?Reduced $rate = null;
        /** @var Priced[] */
        private $items;
        public function __construct(private readonly Reduced $tax) {}
        public function total(): int {
            foreach ($this->items as $item) { $item->total(); }
            return $this->tax->rate();
        }
        public function fresh() { return $this->rate?->log() + \Shop\Tax::standard(); }
        public function alike(Tax $other, $unknown) { $other->rate(); $unknown->total(); total(); }
    }
    --- lib/math.php
    <?php
    function round_up($n) {}
    --- public/index.php
    <html><?php
    require_once __DIR__ . '/../lib/math.php';
    $cart = new App\Cart(new App\Reduced);
    ?><p>fresh() <?= $cart->total() ?></p>
    """,
    {
        "calls": """
            Tax.standard > Tax.__construct; Tax.rate > round_up Tax.base; Reduced.rate > Logs.log Tax.rate
            Cart.total > Priced.total Cart.total Reduced.rate; Cart.fresh > Logs.log Tax.standard
            public/index.php > Cart.__construct Tax.__construct Cart.total
            """,
        "inherits": "Reduced > Tax Logs; Cart > Priced",
        "overrides": "Reduced.rate > Tax.rate; Reduced.base > Tax.base; Cart.total > Priced.total",
        "imports": "src/App/Cart.php > src/Shop/Tax.php; public/index.php > lib/math.php",
    },
)

MORE["swift"] = (
    """
    --- Sources/Shop/Tax.swift
    protocol Priced {
      func total() -> Int
    }
    class Tax {
      static let standard = Tax(percent: 1)
      var label: String { "tax".shouted() }
      init(percent: Int) {}
      func rate(for item: Int, rounded: Bool = true) -> Int { 1 + base() }
      func base() -> Int { 1 }
      static func flat(_ percent: Int) -> Tax { standard }
      func each(_ body: (Tax) -> Void) {}
    }
    extension String {
      func shouted() -> String { self }
    }
    --- Sources/Shop/Tax+Regions.swift
    extension Tax {
      convenience init(region: String) { self.init(percent: 2) }
      func rate(in region: String) -> Int { rate(for: 1) }
    }
    --- Sources/App/Cart.swift
    import Shop
    import Foundation

    struct Cart {
      var tax: Tax?
      let items: [Priced]
      func regional() { Tax(region: "north").rate(in: "north") }
      func visit() { Tax.standard.each { $0.base() } }
      func use(tax: Tax) { use(tax: .flat(2)) }
      func alike(url: URL) { url.shouted(); tax?.rate(at: 1) }
    }
    extension Cart: Priced {
      func total() -> Int {
        guard let levy = tax else { return 0 }
        items.forEach { item in item.total() }
        return levy.rate(for: 1)
      }
    }
    class Reduced: Tax {
      override func each(_ body: (Tax) -> Void) { super.each(body) }
    }
    --- Sources/Other/Other.swift
    func unrelated() { Tax(percent: 1) }
    """,
    {
        "calls": """
            Tax > Tax Sources/Shop/Tax.swift::Tax.init; Tax.label > String.shouted
            Sources/Shop/Tax.swift::Tax.rate > Tax.base
            Sources/Shop/Tax+Regions.swift::Tax.init > Sources/Shop/Tax.swift::Tax.init
            Sources/Shop/Tax+Regions.swift::Tax.rate > Sources/Shop/Tax.swift::Tax.rate
            Cart.regional > Tax Sources/Shop/Tax+Regions.swift::Tax.init Sources/Shop/Tax+Regions.swift::Tax.rate
            Cart.visit > Tax.each Tax.base; Cart.total > Priced.total Cart.total Sources/Shop/Tax.swift::Tax.rate
            Reduced.each > Tax.each; Cart.use > Cart.use Tax.flat
            """,
        "inherits": "Cart > Priced; Reduced > Tax",
        "overrides": "Cart.total > Priced.total; Reduced.each > Tax.each",
        "imports": "Sources/App/Cart.swift > Sources/Shop/Tax.swift Sources/Shop/Tax+Regions.swift",
    },
)

MORE["scala"] = (
    """
    --- shop/Tax.scala
    package com.acme
    package shop

    trait Priced { def total: Int }
    class Tax(percent: Int) {
      def rate(n: Int)(m: Int): Int = round(n)
      def +(other: Tax): Tax = this
    }
    object Tax {
      def apply(percent: Int) = new Tax(percent)
      def standard: Tax = Tax(1)
    }
    case class Item(tax: Tax) extends Priced {
      def total = tax.rate(1)(2)
    }
    --- package.scala
    package com
    package object acme {
      def round(n: Int) = n
    }
    --- app/Cart.scala
    package app

    import com.acme.shop.{Tax => Levy, _}

    class Cart(items: List[Item]) extends Priced {
      import Levy._
      def total: Int = items.map(_.total).sum
      def added = standard + Levy(2)
      def made() = Item(null).tax.rate(1)(2)
      def alike(file: java.io.File, standard: Int) = { file.total; standard }
    }
    --- app/Three.scala
    package app

    import com.acme.shop.Item as Line
    import com.acme.*

    extension (line: Line) def doubled: Int = line.total * 2

    enum Size:
      case Small, Large
      def weight(line: Line): Int =
        val base = line.doubled
        round(base)

    def heavy = Size.Large.weight(null)
    """,
    {
        "calls": """
            Tax.rate > round; Tax.apply > Tax; Tax.standard > Tax.apply; Item.total > Tax.rate; Cart.total > Item.total
            Cart.added > Tax.standard Tax.+ Tax.apply; Cart.made > Item Tax.rate; Line.doubled > Item.total
            Size.weight > Line.doubled round; heavy > Size.weight
            """,
        "inherits": "Item > Priced; Cart > Priced",
        "overrides": "Item.total > Priced.total; Cart.total > Priced.total",
        "imports": "app/Cart.scala > shop/Tax.scala; app/Three.scala > shop/Tax.scala package.scala",
    },
)

MORE["vue"] = (
    """
    --- src/api.ts
    export function load() {}
    export function price() {}
    --- src/components/PayButton.vue
    <template>
      <button @click="submit" :class="{ price: busy }">{{ label }} reset</button>
      <i v-for="reset in rows">{{ reset }}</i>
    </template>
    <script>
    import { load, price } from '@/api'
    export default {
      computed: { label() { return price() } },
      watch: { busy: { handler() { this.reset() } } },
      created() { this.submit(); open() },
      methods: {
        submit() { this.reset(); this.handler() },
        reset: function () { load() },
        open() {},
      },
    }
    </script>
    <style>a { color: open() }</style>
    --- src/Cart.vue
    <!-- <script>function hidden() {}</script> -->
    <script lang="ts">export function total(): number { return 1 }</script>
    <script setup lang="ts" generic="T extends Map<string, number>">
    import PayButton from './components/PayButton.vue'
    const save = (n: number) => total()
    function unused() {}
    </script>
    <template><pay-button title="unused" @paid="save('unused')" /></template>
    --- src/main.ts
    import Cart from './Cart.vue'
    function routes() { return [{ component: Cart }] }
    """,
    {
        "calls": "label > price; handler > reset; created > submit; submit > reset; reset > load; save > total",
        "references": """
            src/components/PayButton.vue > submit label; src/Cart.vue > src/components/PayButton.vue save
            routes > src/Cart.vue
            """,
        "imports": """
            src/components/PayButton.vue > src/api.ts; src/Cart.vue > src/components/PayButton.vue
            src/main.ts > src/Cart.vue
            """,
    },
)

MORE["svelte"] = (
    """
    --- src/lib/api.js
    export function load() {}
    export function focus() {}
    --- src/lib/Row.svelte
    <p>No script</p>
    --- src/routes/+page.svelte
    <script lang="ts">
      import * as api from '$lib/api'
      import { focus } from '$lib/api.js'
      import Row from '$lib/Row.svelte'
      function save(): void { api.load() }
      function item() {}
      function count() { return 1 }
      $: doubled = count() * 2
    </script>
    <svelte:head><script type="application/ld+json">{"a": 1, "b": 2}</script></svelte:head>
    {#each rows as item}<Row {item} on:click={() => { save() }} />{/each}
    <input use:focus> item
    """,
    {
        "calls": "save > load; src/routes/+page.svelte > count",
        "references": "src/routes/+page.svelte > src/lib/Row.svelte save focus",
        "imports": "src/routes/+page.svelte > src/lib/api.js src/lib/Row.svelte",
    },
)
