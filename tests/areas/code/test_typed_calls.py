"""Calls that only types lead to, in TypeScript, Go and Java. Each case gives every call, so a false one fails it."""

import subprocess

import pytest
from support import code_edges, pairs, write, write_files

CART = "--- cart.ts\nexport class Cart { pay() {} }\nexport class Till { pay() {} }\n"
USING = CART + "--- a.ts\nimport { Cart, Till } from './cart'\n"

CASES = {
    "a function of a returned object": (
        """
        --- a.ts
        function send() {}
        function useApi() { return { get: useCallback(() => send(), []), put: () => {}, 'x-y': () => send() } }
        const useShop = () => ({ send })
        function keep<T>(thing: T): T & Disposable { return thing }
        function page() { const { get } = useApi(); get(); useApi().put(); useShop().send() }
        function timer() { using held = keep({ start() {} }); held.start() }
        """,
        """useApi.get > send; useApi.x-y > send; page > useApi useApi.get useApi.put useShop send
        timer > keep timer.start""",
    ),
    "a parameter typed by its context": (
        USING
        + """
type Handler<T = any> = (till: Till, cart: Cart) => T
interface Hook { (cart: Cart): void }
interface Plugin { done: Hook; ready(till: Till): void }
function on(name: string, hook?: Hook) {}
const declared: Handler = (_, cart) => cart.pay()
const returned = (): Handler => async function inner(till) { till.pay() }
function passed() { on('a', cart => cart.pay()); other('a', cart => cart.pay()) }
const plugin: Plugin = { done: cart => cart.pay(), ready(till) { till.pay() } }
const cast = ((cart) => cart.pay()) as Hook
""",
        """declared > Cart.pay; returned.inner > Till.pay; passed > on Cart.pay; plugin.done > Cart.pay
        plugin.ready > Till.pay; cast > Cart.pay""",
    ),
    "`this` typed by its context": (
        USING
        + """
type Action = (this: Cart) => void
const action: Action = function () { this.pay() }
class Shop { pay() {} open() { start({ close: () => this.pay(), pay() {} }) } }
""",
        "action > Cart.pay; Shop.open.close > Shop.pay",
    ),
    "type arguments": (
        USING
        + """
class Box<T, U = Till> { value: T; all: U[]; get(): Promise<T> { return this.value } each(f: (x: T) => void) {} }
class Carts extends Box<Cart> { run() { this.value.pay() } }
class Bound<T extends Till> { value: T; run() { this.value.pay() } }
type Nested<V> = { box: Box<V> }
function field(box: Box<Cart, Till>) { box.all[0].pay() }
async function result(box: Box<Box<Cart>>) { (await box.value.get()).pay() }
function alias(nested: Nested<Till>) { nested.box.each(x => x.pay()) }
function table() { new Map<string, Cart>().get('a').pay() }
function unknown(box: Box<any>) { box.value.pay() }
""",
        """Carts.run > Cart.pay; Bound.run > Till.pay; field > Till.pay; result > Box.get Cart.pay
        alias > Box.each Till.pay; table > Cart.pay""",
    ),
    "a spread namespace": (
        """
        --- tax.js
        export function rate() {}
        export function round() {}
        --- all.js
        import * as tax from './tax'
        export const all = { ...tax, round() {} }
        --- a.js
        import { all } from './all'
        function f() { all.rate(); all.round() }
        """,
        "f > rate all.round",
    ),
    "wrapped components": (
        """
        --- row.tsx
        function Row() {}
        export default React.memo(Row)
        --- chart.tsx
        export default function Chart() {}
        --- page.tsx
        import Row from './row'
        const Late = lazy(() => import('./chart'))
        function Page() { return <div><Row /><Late /></div> }
        """,
        "Page > Row Chart",
    ),
    "paths from the folder of the configuration that applies": (
        """
        --- tsconfig.base.json
        {"compilerOptions": {"paths": {"#/*": ["${configDir}/lib/*"]}}}
        --- web/tsconfig.json
        {"extends": "../tsconfig.base.json"}
        --- web/lib/tax.ts
        export function rate() {}
        --- web/a.ts
        import { rate } from '#/tax'
        function f() { rate() }
        """,
        "f > rate",
    ),
    "Go's conversions, type arguments and named containers": (
        """
        --- a.go
        package p
        type Cart struct{}
        func (c *Cart) Pay() {}
        type Carts []*Cart
        type Gift struct{ Cart }
        func (g Gift) Pay() { g.Cart.Pay() }
        func None[T any]() {}
        func One[T any](x T) {}
        func convert(all []*Cart) { Carts(all)[0].Pay() }
        func generic(x int) { None[int](); One[int](x) }
        """,
        "Gift.Pay > Cart.Pay; convert > Cart.Pay; generic > None One",
    ),
    "Java's private methods and overloads": (
        """
        --- Base.java
        class Base {
          private void log() {}
          void add(int a) {}
          void put(String a) {}
          void save(String a) {}
          void run() { log(); add(1); put("a"); save("a"); }
        }
        --- Sub.java
        class Sub extends Base {
          private void log() {}
          void add(int a, int b) { add(a); log(); }
          void put(int a) {}
          void save(java.lang.String a) {}
        }
        """,
        "Base.run > Base.log Base.add Base.put Base.save Sub.save; Sub.add > Base.add Sub.log",
    ),
    "Java's implied members": (
        """
        --- A.java
        class Cart { void pay() {} }
        @Data class Order { Cart cart; }
        class Sale { @Getter Cart cart; Cart other; }
        record Pair(Cart left) {}
        class Box<T> { T get() { return null; } void each(int n, Consumer<T> action) {} }
        enum Mode { FAST; void start() {} }
        class A {
          void data(Order o) { o.getCart().pay(); }
          void field(Sale s) { s.getCart().pay(); }
          void none(Sale s) { s.getOther().pay(); }
          void component(Pair p) { p.left().pay(); }
          void generic(Box<Cart> b) { b.get().pay(); }
          void lambda(Box<Cart> b) { b.each(1, c -> c.pay()); }
          void constant() { Mode.FAST.start(); }
          void inner() { new Cart() { void go() { pay(); A.this.constant(); } }; }
        }
        """,
        """A.data > Cart.pay; A.field > Cart.pay; A.component > Cart.pay; A.generic > Box.get Cart.pay
        A.lambda > Box.each Cart.pay; A.constant > Mode.start; A.inner > Cart; A.inner.go > Cart.pay A.constant""",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_calls_follow_types(graph, name):
    listing, expected = CASES[name]
    write_files(listing)
    assert graph.ingest(".", embed=False).warnings == []
    assert code_edges(graph) == pairs(expected)


def test_only_the_same_overload_is_overridden(graph):
    write_files(CASES["Java's private methods and overloads"][0])
    graph.ingest(".", embed=False)
    assert code_edges(graph, "overrides") == {"Sub.save > Base.save"}


def test_a_change_to_a_go_method_reaches_the_callers_of_each_interface_that_its_type_satisfies(graph):
    write(
        "store.go", "package p\ntype Store interface { Put(k string) error; Close() }\nfunc save(s Store) { s.Put(``) }"
    )
    write("other.go", "package p\ntype Set struct{}\nfunc (s Set) Put(k int) error {}\nfunc (s Set) Close() {}\n")
    disk = "package p\ntype Disk struct{}\nfunc (d *Disk) Put(key string) (err error) {}\n"

    def affected(method):
        return [one.node.title for one in graph.code.impact(method).affected]

    for closing, expected in (("", []), ("func (d *Disk) Close() {}\n", ["save"]), ("", [])):
        write("close.go", f"package p\n{closing}")
        write("disk.go", disk)
        graph.ingest(".", embed=False)
        assert (affected("Disk.Put"), affected("Set.Put")) == (expected, [])


def test_a_changed_type_argument_changes_the_calls_in_other_files(graph):
    write_files(CART + "--- use.ts\nimport { box } from './a'\nfunction f() { box.value.pay() }\n")
    for held in ("Cart", "Till"):
        write(
            "a.ts", f"import {{ Cart, Till }} from './cart'\ninterface B<T> {{ value: T }}\nexport let box: B<{held}>"
        )
        graph.ingest(".", embed=False)
        assert code_edges(graph) == {f"f > {held}.pay"}


def test_namesakes_are_apart_and_the_first_keeps_its_name(graph):
    write_files("""
        --- a.ts
        function one() {}
        function two() {}
        function build(x) {
          use({ done: () => one() })
          if (x) return { read() { one() } }
          return { read() { function skip() {}; two() } }
          function done() {}
        }
        const api = { users: { list() { one() } }, posts: { list() { two() } } }
        function wrap() { return function handle() { function step() {} } }
        function size(x: string): void
        function size(x: any) {}
        """)
    graph.ingest(".", embed=False)
    assert code_edges(graph) == pairs(
        "build._2.done > one; build.read > one; build._2.read > two; api.list > one; api.posts.list > two"
    )
    lines = {"build.done": 7, "build.read": 5, "build._2.read": 6, "a.ts::api.posts.list": 9, "size": 12}
    assert {ref: graph.get(ref).props["line"] for ref in lines} == lines
    parents = {"build.read.skip": "build._2.read", "wrap.step": "wrap.handle"}
    assert {ref: graph.get(graph.get(ref).parent).title for ref in parents} == parents
    assert "build" in [one.node.title for one in graph.code.impact("one").affected]


def test_a_named_callback_is_no_overload_of_a_function_beside_it(graph):
    write("a.js", "app.get('/', function index() { one() })\nfunction index() {}\nfunction one() { index() }\n")
    graph.ingest(".", embed=False)
    assert graph.get("a.js::index").props["line"] == 2
    assert code_edges(graph) == pairs("_2.index > one; one > index")


def test_imports_lead_into_a_repository_inside_the_project_and_out_of_it(graph):
    write("app/page.ts", "import { rate } from './tax/rate'\nexport function page() { rate() }\n")
    write("app/tax/rate.ts", "import { page } from '../page'\nexport function rate() { page() }\n")
    for folder in ("app", "app/tax"):
        subprocess.run(["git", "init", "--quiet", folder], check=True)
    graph.ingest("app", embed=False)
    assert graph.get("page").source.root != graph.get("rate").source.root
    assert code_edges(graph) == {"page > rate", "rate > page"}


# A file that calls `rate`, and the files of the repository in `libs/tax` that define it.
NESTED = {
    "python": ("a.py", "from libs.tax.rates import rate\ndef page(): rate()", {"rates.py": "def rate(): pass"}),
    "a module": ("a.py", "from libs.tax import rates\ndef page(): rates.rate()", {"rates.py": "def rate(): pass"}),
    "relative": ("libs/a.py", "from .tax.rates import rate\ndef page(): rate()", {"rates.py": "def rate(): pass"}),
    "go": (
        "a.go",
        'package a\nimport "shop/libs/tax"\nfunc page() { tax.rate() }',
        {"a.go": "package tax\nfunc rate() {}"},
    ),
    "c": (
        "src/a.c",
        '#include "libs/tax/rate.h"\nint page(void) { return rate(); }',
        {"rate.h": "int rate(void);", "rate.c": "int rate(void) { return 1; }"},
    ),
    "shell": ("a.sh", ". ./libs/tax/rate.sh\npage() { rate; }", {"rate.sh": "rate() { echo 1; }"}),
}


@pytest.mark.parametrize("case", NESTED)
def test_other_languages_import_from_a_repository_inside_the_project(graph, case):
    path, text, inside = NESTED[case]
    write("app/go.mod", "module shop\n")
    write(f"app/{path}", f"{text}\n")
    for name, code in inside.items():
        write(f"app/libs/tax/{name}", f"{code}\n")
    for folder in ("app", "app/libs/tax"):
        subprocess.run(["git", "init", "--quiet", folder], check=True)
    graph.ingest("app", embed=False)
    assert graph.get("page").source.root != graph.get("rate").source.root
    assert code_edges(graph) == {"page > rate"}


def test_a_component_calls_the_functions_of_a_pinia_store(graph):
    write_files("""
        --- stores.ts
        export const useCart = defineStore('cart', {
          getters: { total(state) { return 1 } },
          actions: { add() { this.save() }, save() {} },
        })
        export const useUser = defineStore('user', () => {
          function login() {}
          return { login }
        })
        --- Shop.vue
        <script setup lang="ts">
        import { useCart, useUser } from './stores'
        const cart = useCart()
        const { login } = useUser()
        const { total } = storeToRefs(cart)
        function buy() { cart.add(); login(); useUser().add() }
        </script>
        <template><b>{{ total }}</b></template>
        """)
    graph.ingest(".", embed=False)
    assert code_edges(graph) == pairs("buy > add login; add > save")
    assert "Shop.vue > total" in code_edges(graph, "references")
