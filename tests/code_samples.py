"""Small projects, each with every edge that it should give."""

from more_code_samples import MORE

TAX = "--- shop/__init__.py\n--- shop/tax.py\ndef rate(): ...\n"

PYTHON = {
    "an aliased module": (TAX + "--- a.py\nfrom shop import tax as t\ndef f(): t.rate()", "f > rate"),
    "a dotted module": (TAX + "--- a.py\nimport shop.tax\ndef f(): shop.tax.rate()", "f > rate"),
    "a module under another name": (TAX + "--- a.py\nimport shop.tax as t\nt.rate()", "a.py > rate"),
    "a re-export": (
        """
        --- shop/__init__.py
        from .tax import rate as tax_rate
        from .fees import *
        --- shop/tax.py
        def rate(): ...
        --- shop/fees.py
        def fee(): ...
        def _hidden(): ...
        --- shop/deep/inner.py
        from .. import tax_rate
        from shop import *
        def f(): tax_rate(), fee(), _hidden()
        """,
        "f > rate fee",
    ),
    "a src layout, a namespace package and a script's neighbour": (
        """
        --- libs/one/src/shop/__init__.py
        def open_shop(): ...
        --- spaced/part/mod.py
        def part(): ...
        --- scripts/helper.py
        def help_out(): ...
        --- scripts/run.py
        import shop, helper
        from spaced.part.mod import part
        def f(): shop.open_shop(), helper.help_out(), part()
        --- other/b.py
        import helper
        def g(): helper.help_out()
        """,
        "f > open_shop help_out part",
    ),
    "a module that has the name of a standard one": (
        "--- pkg/__init__.py\n--- pkg/json.py\ndef loads(): ...\n--- pkg/a.py\nimport json\ndef f(): json.loads()",
        "",
    ),
    "names that only look alike": (
        """
        --- a.py
        def extend(): ...
        def launch(): ...
        def outer():
            def strip(): ...
        class Job:
            def run(self): ...
            def go(self): run()
        --- b.py
        from vendor import launch
        def f(items, job):
            items.extend(1), [].extend(2), " x".strip(), strip(), launch(), job.run()
        --- c.py
        def start(): ...
        from vendor import start
        def g(): start()
        """,
        "",
    ),
    "shadowing": (
        """
        --- a.py
        def rate(): ...
        def by_parameter(rate): rate()
        def by_variable(x):
            rate = x.pick()
            rate()
        def by_loop(xs): [rate() for rate in xs], (lambda rate: rate())
        def beside(xs): [rate for rate in xs], rate()
        def by_import():
            from vendor import rate
            rate()
        """,
        "beside > rate",
    ),
    "closures, lambdas and recursion": (
        """
        --- a.py
        def outer():
            def inner(): leaf(), inner()
            return inner
        def leaf(): ...
        def f(xs): outer()(), sorted(xs, key=lambda x: leaf())
        """,
        "outer.inner > leaf outer.inner; f > outer outer.inner leaf",
    ),
    "constructors": (
        """
        --- a.py
        from dataclasses import dataclass
        class Base:
            def __init__(self): ...
        class Heir(Base): ...
        class Bare(Exception): ...
        @dataclass
        class Data(Base):
            x: int
        def f(): Heir(), Data(1)
        def g(): raise Bare
        """,
        "f > Base.__init__ Data; g > Bare",
    ),
    "annotations": (
        """
        --- a.py
        import typing as t
        from collections.abc import Callable
        class A:
            def m(self): ...
        T = t.TypeVar("T", bound="A")
        Many = t.List[A]
        def plain(x: A): x.m()
        def quoted(x: "t.Optional[A]"): x.m()
        def union(x: int | A | None): x.m()
        def listed(xs: list[A]): [x.m() for x in xs]
        def not_the_list(xs: list[A]): xs.m()
        def mapped(xs: dict[str, A]):
            for _, x in xs.items(): x.m()
        def keys(xs: dict[str, A]):
            for x in xs: x.m()
        def paired(p: tuple[int, A]):
            n, x = p
            x.m()
        def first_of_pair(p: tuple[int, A]): p[0].m()
        def made(make: Callable[[], A]): make().m()
        def of_class(cls: type[A]): cls.m(None)
        def bounded(x: T): x.m()
        def aliased(xs: Many): xs[0].m()
        def narrowed(x):
            if isinstance(x, (int, A)): x.m()
        def matched(x):
            match x:
                case A(): x.m()
        def cast(x): t.cast("A", x).m()
        def starred(*xs: A): xs[0].m()
        """,
        """
        plain > A.m; quoted > A.m; union > A.m; listed > A.m; mapped > A.m; paired > A.m; made > A.m; of_class > A.m
        bounded > A.m; aliased > A.m; narrowed > A.m; matched > A.m; cast > A.m; starred > A.m
        """,
    ),
    "attributes and return values": (
        """
        --- a.py
        from contextlib import contextmanager
        class Db:
            def query(self): ...
            def __enter__(self): return self
        def connect(): return Db()
        @contextmanager
        def pooled(): yield Db()
        class Service:
            shared = Db()
            def __init__(this): this.db = connect()
            @property
            def lazy(self): return self.db
            def by_attribute(self): self.db.query()
            def by_class(self): Service.shared.query()
            def by_property(self): self.lazy.query()
        async def entered():
            with connect() as db: db.query()
        def yielded():
            with pooled() as db: db.query()
        """,
        """
        connect > Db; pooled > Db; Service > Db; Service.__init__ > connect; Service.by_attribute > Db.query
        Service.by_class > Db.query; Service.by_property > Db.query; entered > connect Db.__enter__ Db.query
        yielded > pooled Db.query
        """,
    ),
    "a method that returns its instance": (
        """
        --- a.py
        class Query:
            def where(self): return self
            @classmethod
            def new(cls): return cls()
        class Paged(Query):
            def page(self): ...
        class Other(Query):
            def page(self): ...
        def f():
            q = Paged.new()
            q = q.where()
            q.page()
        """,
        "f > Query.new Query.where Paged.page; Query.new > Query",
    ),
    "overrides, super and the order of resolution": (
        """
        --- a.py
        class Base:
            def run(self): self.step()
            def step(self): ...
        class Left(Base):
            def step(self): super().step()
        class Right(Base):
            def step(self): ...
        --- b.py
        from a import *
        class Both(Left, Right): ...
        def exact(): Base().step()
        def diamond(): Both().step()
        def declared(x: Right): x.step()
        """,
        """
        Base.run > Base.step Left.step Right.step; Left.step > Base.step Right.step; exact > Base Base.step
        diamond > Both Left.step; declared > Right.step Left.step
        """,
    ),
    "arguments, decorators and computed names": (
        """
        --- a.py
        def logged(function):
            def wrapper(): function()
            return wrapper
        @logged
        def work(): ...
        def retried(times):
            def decorate(function): return lambda: function()
            return decorate
        @retried(2)
        def fetch(): ...
        def apply(callback): callback()
        def done(): ...
        def f(): apply(callback=done)
        class Visitor:
            def visit(self, kind): getattr(self, f"visit_{kind}")()
            def visit_name(self): ...
            def other(self): ...
        """,
        """
        a.py > logged retried retried.decorate; logged.wrapper > work; retried.decorate > fetch; apply > done; f > apply
        Visitor.visit > Visitor.visit_name
        """,
    ),
    "cycles of imports, bases and values": (
        """
        --- a.py
        from b import *
        from b import B, x
        class A(B):
            def m(self): self.n()
        --- b.py
        from a import *
        from a import A, x
        class B(A):
            def n(self): return self.n().n()
        def f(): x(), missing()
        """,
        "A.m > B.n; B.n > B.n",
    ),
}

OTHERS = {
    **MORE,
    "TypeScript's exports": (
        """
        --- math.ts
        function sum(): number { return 1 }
        export { sum as total };
        export const half = (): number => sum() / 2;
        export default function main() {}
        --- lib/index.ts
        export * from "../math";
        export { total as grand, default as start } from "../math.js";
        export * as all from "../math";
        --- app.ts
        import run, { total } from "./math";
        import { half, grand, start, all } from "./lib";
        import * as lib from "./lib";
        import { launch } from "vendor";
        function a() { total() }
        function b() { grand(); lib.half() }
        function c() { run() }
        function d() { start(); all.total() }
        function e(items: any, half: () => void) { launch(); items.sum(); half(); sum() }
        async function lazy() { const { total } = await import("./math"); total() }
        --- other.ts
        export function launch() {}
        """,
        {
            "calls": "half > sum; a > sum; b > sum half; c > main; d > main sum; lazy > sum",
            "imports": "lib/index.ts > math.ts; app.ts > math.ts lib/index.ts",
        },
    ),
    "tsconfig paths and a workspace's packages": (
        """
        --- tsconfig.base.json
        { // with comments and a last comma
          "compilerOptions": {"baseUrl": ".", "paths": {"@app/*": ["web/src/*"], /* too */ },}}
        --- web/tsconfig.json
        {"extends": "../tsconfig.base.json"}
        --- web/src/util/text.ts
        export function trim() {}
        --- packages/ui/package.json
        {"name": "@acme/ui", "main": "dist/main.js"}
        --- packages/ui/src/main.tsx
        export const Button = React.memo(() => <button/>);
        export function button() {}
        --- web/src/page.tsx
        import { trim } from "@app/util/text";
        import { Button, button } from "@acme/ui";
        export const Page = () => <div><Button onClick={() => trim()} /><button/></div>;
        """,
        {"calls": "Page > trim Button"},
    ),
    "TypeScript's classes and types": (
        """
        --- a.ts
        interface Store { save(): void }
        class Disk implements Store { save() {} }
        abstract class Base { constructor() {} protected log() {} }
        export class Service extends Base {
          private disks: Disk[] = [];
          constructor(private store: Store) { super() }
          get first(): Disk { return this.disks[0] }
          handle = () => ({ done: this.log() });
          run() { this.store.save() }
          all() { this.disks.forEach(disk => disk.save()) }
          one() { this.first.save(); setTimeout(function () { this.run() }) }
        }
        async function make(): Promise<Service> { return new Service(new Disk()) }
        async function main({ store }: { store: Disk }) { (await make())?.run(); store.save() }
        """,
        {
            "calls": """
                Service.constructor > Base.constructor; Service.handle > Base.log; Service.run > Store.save Disk.save
                Service.all > Disk.save; Service.one > Disk.save; make > Service.constructor Disk
                main > make Service.run Disk.save
                """,
            "inherits": "Disk > Store; Service > Base",
            "overrides": "Disk.save > Store.save",
        },
    ),
    "CommonJS, objects and prototypes": (
        """
        --- one.js
        function inner() {}
        module.exports = { outer: inner, other() { this.outer() } };
        --- two.js
        exports.named = function () {};
        --- three.js
        function Router() { this.reset() }
        Router.prototype.reset = function () {};
        module.exports = Router;
        --- four.js
        var res = Object.create(base);
        res.send = function () {};
        res.json = function () { this.send() };
        --- app.js
        const { outer } = require("./one"), two = require("./two");
        const Router = require("./three");
        const api = { get() {}, put: () => api.get() };
        function f() { outer(); two.named(); new Router().reset(); api.put(); get() }
        function g() { { const outer = 1; outer() } }
        """,
        {
            "calls": """
                other > inner; Router > Router.reset; api.put > api.get
                res.json > res.send; f > inner named Router Router.reset api.put
                """
        },
    ),
    "Go": (
        """
        --- go.mod
        module example.com/shop
        --- tax/tax.go
        package tax
        type Base struct{}
        func (b *Base) Name() string { return "" }
        type Table struct { Base; next *Table }
        func New() (*Table, error) { return &Table{}, nil }
        --- tax/rate.go
        package tax
        func (t *Table) Rate() int { t.next.Name(); return helper() }
        func helper() int { return 1 }
        --- main.go
        package main
        import ( "fmt"; t "example.com/shop/tax" )
        func Println() {}
        func main() {
            table, _ := t.New()
            fmt.Println(table.Rate())
            helper()
        }
        func shadowed(x any) {
            t, _ := t.New()
            t.Rate()
            switch Println := x.(type) { case func(): Println() }
        }
        func each(tables []t.Table) { for _, table := range tables { table.Name() } }
        """,
        {
            "calls": """
                Table.Rate > Base.Name helper; main > New Table.Rate; each > Base.Name; shadowed > New Table.Rate
                """,
            "inherits": "Table > Base",
            "imports": "main.go > tax/tax.go tax/rate.go",
        },
    ),
    "Rust": (
        """
        --- Cargo.toml
        [package]
        name = "my-shop"
        --- src/lib.rs
        pub mod tax;
        mod cart;
        pub use cart::{Cart as Basket};
        pub trait Priced { fn price(&self) -> u32; }
        --- src/tax/mod.rs
        pub fn rate() -> u32 { 1 }
        --- src/cart.rs
        use crate::{tax::{self, rate}, Priced};
        pub struct Cart;
        impl Cart {
            pub fn new() -> Option<Self> { Self::check(); None }
            fn check() { tax::rate(); }
        }
        impl Priced for Cart { fn price(&self) -> u32 { rate() + Vec::new().len() } }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn works() { let cart = Cart::new().unwrap(); assert_eq!(cart.price(), super::super::tax::rate()); }
        }
        --- tests/outside.rs
        use my_shop::Basket;
        fn wrapped(b: Option<Basket>) { b.price(); }
        fn outside() { if let Some(b) = Basket::new() { b.price(); } rate(); }
        """,
        {
            "calls": """
                Cart.new > Cart.check; Cart.check > rate; Cart.price > rate
                tests.works > Cart.new Cart.price rate; outside > Cart.new Cart.price
                """,
            "inherits": "Cart > Priced",
            "overrides": "Cart.price > Priced.price",
        },
    ),
    "Java": (
        """
        --- src/shop/tax/Tax.java
        package shop.tax;
        public class Tax { public static int rate() { return 1; } public static int fee() { return 1; } }
        --- src/shop/Priced.java
        package shop;
        interface Priced { int price(); }
        class Base { Base() {} void log() {} }
        --- src/shop/Cart.java
        package shop;
        import shop.tax.Tax;
        import static shop.tax.Tax.fee;
        public class Cart extends Base implements Priced {
            private java.util.List<Priced> items;
            Cart() { super(); }
            public int price() { int log = fee(); log(); return Tax.rate(); }
            int sum(String text) { text.price(); return items.get(0).price(); }
            static void main() { var cart = new Cart(); cart.sum(""); shop.tax.Tax.fee(); }
        }
        --- src/other/Tax.java
        package other;
        class Other { void f() { Tax.rate(); } }
        """,
        {
            "calls": """
                Cart.Cart > Base.Base; Cart.price > Tax.fee Base.log Tax.rate; Cart.sum > Priced.price Cart.price
                Cart.main > Cart.Cart Cart.sum Tax.fee
                """,
            "inherits": "Cart > Base Priced",
            "imports": "src/shop/Cart.java > src/shop/tax/Tax.java",
        },
    ),
    "C": (
        """
        --- include/tax.h
        typedef struct { int n; } Table;
        int rate(Table *table);
        char *label(void);
        static inline int twice(int n) { return 2 * n; }
        --- src/tax.c
        #include "tax.h"
        static int helper(void) { return 1; }
        int rate(Table *table) { return helper(); }
        char *label(void) { return 0; }
        --- src/other.c
        int read(void) { return 1; }
        static int rate(void) { return 1; }
        --- src/main.c
        #include <unistd.h>
        #include "../include/tax.h"
        int main(int (*twice)(int)) { label(); read(); helper(); twice(1); return rate(0); }
        int more(void) { return twice(2); }
        """,
        {
            "calls": "src/tax.c::rate > helper; main > label src/tax.c::rate; more > twice",
            "imports": "src/tax.c > include/tax.h; src/main.c > include/tax.h",
        },
    ),
    "C++": (
        """
        --- shape.h
        namespace geo {
        class Shape { public: virtual double area() const = 0; void print(); };
        class Circle : public Shape { public: Circle(int r); double area() const override; };
        double pi();
        }
        --- shape.cpp
        #include "shape.h"
        namespace geo {
        void Shape::print() { area(); }
        Circle::Circle(int r) {}
        double Circle::area() const { return pi(); }
        double pi() { return 3; }
        }
        --- main.cpp
        #include "shape.h"
        void a() { geo::Circle circle(1); circle.print(); pi(); }
        namespace app { using namespace geo;
        void b(std::unique_ptr<Circle> circle, std::string text) { circle->area(); text.print(); circle.print(); pi(); }
        TEST(Shape, One) { a(); }
        TEST(Shape, Two) {}
        }
        """,
        {
            "calls": """
                Shape.print > Shape.area Circle.area; Circle.area > pi; a > Circle.Circle Shape.print
                b > Circle.area pi; TEST_Shape_One > a
                """,
            "inherits": "Circle > Shape",
        },
    ),
    "C#": (
        """
        --- Tax.cs
        namespace Shop.Taxes;
        public class Tax { public int Rate() => 1; public static Tax Make<T>() => new Tax(); }
        --- Cart.cs
        using Shop.Taxes;
        namespace Shop.Carts {
            interface IPriced { int Price(); }
            public partial class Cart : Base, IPriced {
                public Tax Tax { get; set; }
                public Cart() : base() {}
                public int Price() { Log(); Other(); return Tax?.Rate(); }
            }
        }
        --- More.cs
        namespace Shop { public class Base { public Base() {} protected void Log() {} } }
        namespace Shop.Carts {
            public partial class Cart { void Other() { var tax = Taxes.Tax.Make<int>(); tax.Rate(); "".Rate(); } }
        }
        """,
        {
            "calls": """
                Tax.Make > Tax; Cart.Cart > Base.Base; Cart.Price > Base.Log Cart.Other Tax.Rate
                Cart.Other > Tax.Make Tax.Rate
                """,
        },
    ),
    "Ruby": (
        """
        --- lib/shop/tax.rb
        module Shop
          module Logging
            def log; end
          end
          class Tax
            def initialize; end
            def rate; inner; end
            def self.current; new; end
            module Helpers
              def inner; end
            end
            include Helpers
          end
        end
        --- lib/shop/cart.rb
        require_relative "tax"
        module Shop
          class Base
            def total; end
          end
          class Cart < Base
            include Logging
            def initialize
              @tax = Tax.new
            end
            def total(items)
              log
              items.rate
              super + @tax.rate
            end
          end
        end
        --- run.rb
        require "shop/cart"
        class Shop::Gift < Shop::Cart
          def wrap(log); log; end
        end
        Shop::Gift.new.total([])
        """,
        {
            "calls": """
                Shop.Cart.initialize > Shop.Tax.initialize
                Shop.Cart.total > Shop.Logging.log Shop.Base.total Shop.Tax.rate
                Shop.Tax.rate > Shop.Tax.Helpers.inner; Shop.Tax.current > Shop.Tax.initialize
                run.rb > Shop.Cart.initialize Shop.Cart.total
                """,
            "inherits": "Shop.Cart > Shop.Base Shop.Logging; Shop.Gift > Shop.Cart; Shop.Tax > Shop.Tax.Helpers",
            "imports": "lib/shop/cart.rb > lib/shop/tax.rb; run.rb > lib/shop/cart.rb",
        },
    ),
}
