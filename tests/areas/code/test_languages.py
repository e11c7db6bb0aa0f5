"""Each case gives every edge of its relations, so a false one fails it as a missing one does."""

import os
import random

import pytest
from support import code_edges, pairs, write, write_files

CASES = {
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
                f > inner named Router Router.reset api.put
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
        func each(tables []t.Table) { for _, table := range tables { table.Name() } }
        """,
        {
            "calls": "Table.Rate > Base.Name helper; main > New Table.Rate; each > Base.Name",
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
        void b(std::unique_ptr<Circle> circle, std::string text) { circle->area(); text.print(); pi(); }
        }
        """,
        {
            "calls": """
                Shape.print > Shape.area Circle.area; Circle.area > pi; a > Circle.Circle Shape.print
                b > Circle.area pi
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
            def rate; end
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
                run.rb > Shop.Cart.initialize Shop.Cart.total
                """,
            "inherits": "Shop.Cart > Shop.Base Shop.Logging; Shop.Gift > Shop.Cart",
            "imports": "lib/shop/cart.rb > lib/shop/tax.rb; run.rb > lib/shop/cart.rb",
        },
    ),
}

# A file with one function, and the same with other comments and layout.
RESTYLED = {
    "a.py": (
        "def f(a):\n    return g('x y', a)\n",
        'def f(\n  a,\n):\n  """Doc."""\n  return (\n    g("x y", a)  # so\n  )\n',
    ),
    "a.ts": (
        "function f(a) { return g('x y', b => a); }",
        '/** Doc. */\nfunction f(a,) {\n  return g("x y", (b) => a) // so\n}',
    ),
    "a.go": (
        'package p\nfunc f(a int) int { return g("x y", a) }',
        'package p\n// Doc.\nfunc f(\na int,\n) int {\nreturn g("x y", a)\n}',
    ),
    "a.rs": ('fn f(a: u8) { g("x y", a) }', '/// Doc.\nfn f(a: u8,) {\n    g("x y", a) /* so */\n}'),
    "a.java": (
        'class A { int f(int a) { return g("x y", a); } }',
        'class A {\n/** Doc. */\nint f(int a)\n{ return g("x y", a); }\n}',
    ),
    "a.c": ('int f(int a) { return g("x y", a); }', '/* Doc. */\nint\nf(int a)\n{\n\treturn g("x y", a);\n}'),
    "a.cs": (
        'class A { int f(int a) { return g("x y", a); } }',
        'class A {\n/// <summary>Doc.</summary>\nint f(int a)\n{ return g("x y", a); }\n}',
    ),
    "a.rb": ("def f(a)\n  g('x y', a)\nend", '# Doc.\ndef f(a)\n  g(\n    "x y",\n    a,\n  ) # so\nend'),
}


@pytest.mark.parametrize("name", CASES)
def test_edges_reach_their_definitions_and_nothing_else(graph, name):
    listing, expected = CASES[name]
    write_files(listing)
    result = graph.ingest(".")
    assert (result.warnings, result.skipped) == ([], [])
    for relation, edges in expected.items():
        assert code_edges(graph, relation) == pairs(edges), relation


@pytest.mark.parametrize("path", RESTYLED)
def test_comments_and_layout_are_cosmetic_and_the_inside_of_a_string_is_not(graph, path):
    def change_to(code):
        write(path, code)
        return [change.change for change in graph.ingest(".").changes if change.ref.endswith(("::f", ".f"))]

    plain, restyled = RESTYLED[path]
    assert change_to(plain) == []
    assert change_to(restyled) == ["cosmetic"]
    assert graph.get("f").props["summary"] == "Doc."
    assert change_to(plain.replace("x y", "x  y")) == ["body"]
    assert change_to(plain.replace("f(a", "f(b").replace("f(int a", "f(int b")) == ["signature"]


@pytest.mark.parametrize("name", CASES)
def test_mangled_code_is_never_a_failure(graph, name):
    write_files(CASES[name][0])
    chance = random.Random(name)
    sources = [
        os.path.join(folder, file) for folder, _, files in os.walk(".") for file in files if "graph" not in folder
    ]
    for path in [path for path in sources if not path.endswith((".json", ".toml", ".mod"))]:
        with open(path) as file:
            code = file.read()
        for n in range(25):
            cuts = sorted(chance.sample(range(len(code)), 4))
            mangled = code[: cuts[0]] + code[cuts[2] : cuts[3]] + chance.choice('({.<:\t"') + code[cuts[0] + n % 4 :]
            write(f"{path}.{n}{os.path.splitext(path)[1]}", mangled)
    assert graph.ingest(".").skipped == []
