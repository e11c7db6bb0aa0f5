"""A route's path finds its handler."""

import pytest
from support import write_files

PROJECTS = {
    "net/http": """
        --- go.mod
        module shop
        --- api/api.go
        package api
        func Serve(mux *http.ServeMux) {
            mux.HandleFunc("PUT /v1/orders/{id}", other)
            mux.HandleFunc("GET /v1/orders/{id}", wanted)
            mux.HandleFunc("GET /v1/shops/{shop}/orders/{id}", other)
        }
        func wanted(w http.ResponseWriter) {}
        func other(w http.ResponseWriter) {}
        --- client/client.go
        package client
        func Order(c *Client) { c.api.Get("/v1/orders/42", decode()) }
        func decode() { slog.Any("orders", Order) }
        --- api/api_test.go
        package api
        func TestOrders(t *testing.T) { mux.HandleFunc("GET /v1/orders/42", other) }
        """,
    "gorilla": """
        --- api.go
        package api
        func Serve(router *mux.Router) {
            old := router.PathPrefix("/v0").Subrouter()
            sr := router.PathPrefix("/v1").Subrouter()
            old.HandleFunc("/orders/{id}", other).Methods(http.MethodGet)
            sr.HandleFunc("/orders/{id:[0-9]+}", other).Methods("PUT")
            sr.HandleFunc("/orders/{id:[0-9]+}", wanted).Methods(http.MethodGet)
        }
        func wanted() {}
        func other() {}
        """,
    "chi": """
        --- api.go
        package api
        func Serve(r chi.Router) {
            r.Route("/v1/orders", func(r chi.Router) {
                r.Get("/", other)
                r.Route("/{id}", func(r chi.Router) {
                    // r.Get("/", other)
                    r.With(other).Get("/", wanted)
                })
            })
        }
        func wanted() {}
        func other() {}
        """,
    "gin": """
        --- main.go
        package main
        func main() {
            v1 := r.Group("/v1")
            first(v1.Group("/shops"))
            second(v1.Group("/orders"))
        }
        --- routers.go
        package main
        func first(router *gin.RouterGroup) {
            router.GET("/:id", other)
        }
        func second(router *gin.RouterGroup) {
            router.GET("/:id", other, wanted)
        }
        func wanted() {}
        func other() {}
        """,
    "echo": """
        --- main.go
        package main
        import "github.com/labstack/echo/v4"
        func main() {
            v1 := e.Group("/v1", other)
            v1.GET("/orders/:id", wanted, other, limit(func() { other() }))
            v1.PUT("/orders/:id", other, wanted)
        }
        func wanted() {}
        func other() {}
        """,
    "express": """
        --- app.js
        const first = require('./lib/a');
        const second = require('./lib/b');
        app.use('/v1/shops', first);
        app.use('/v1/orders', second);
        --- lib/a.js
        function other(req, res) {}
        router.get('/:id', other);
        module.exports = router;
        --- lib/b.js
        function wanted(req, res) {}
        function change(req, res) {}
        router.route('/:id').get(wanted).put(change);
        module.exports = router;
        --- web/orders.js
        function show(order) {}
        export function load() { return axios.get('/v1/orders/42', show) }
        """,
    "hono": """
        --- app.ts
        function wanted(c) {}
        function other(c) {}
        const first = new Hono()
        const second = new Hono()
        first.get('/:id', other)
        second.get('/:id', wanted)
        const app = new Hono().basePath('/v1')
        app.route('/shops', first)
        app.route('/orders', second)
        """,
    "fastify": """
        --- app.js
        fastify.register(require('./lib/b'), { prefix: '/v1/orders' })
        --- lib/b.js
        function wanted(request) {}
        function other(request) {}
        module.exports = async function (fastify) {
          fastify.route({ method: 'PUT', url: '/:id', handler: other })
          fastify.route({
            method: 'GET',
            url: '/:id',
            handler: wanted
          })
        }
        """,
    "flask": """
        --- views.py
        bp = Blueprint("sales", __name__, url_prefix="/v1/orders")
        @bp.route("/<int:id>", methods=["PUT"])
        def other(id): ...
        @bp.route("/<int:id>")
        def wanted(id): ...
        """,
    "fastapi": """
        --- app/main.py
        from app import a, b
        api.include_router(a.router, prefix="/v1/shops")
        api.include_router(b.router, prefix="/v1/orders")
        --- app/a.py
        @router.get("/{id}")
        def other(id): ...
        --- app/b.py
        @router.get(
            "/{id}",
        )
        def wanted(id): ...
        """,
    "django": """
        --- site/urls.py
        urlpatterns = [path("v1/orders/", include("sales.urls"))]
        --- sales/urls.py
        from sales import views
        urlpatterns = [
            path("", views.other),
            path("<int:pk>/", views.wanted, name="detail"),
        ]
        --- sales/views.py
        def wanted(request, pk): ...
        def other(request): ...
        """,
    "spring": """
        --- Sales.java
        @RestController
        @RequestMapping("/v1/orders/{id}")
        class Sales {
            @PutMapping
            void other() {}
            @GetMapping
            void wanted() {}
            @GetMapping(value = "/lines")
            void lines() {}
        }
        --- Remote.java
        @FeignClient("sales")
        interface Remote {
            @GetMapping("/v1/orders/42")
            void order();
        }
        """,
    "rails": """
        --- config/routes.rb
        Rails.application.routes.draw do
          resources :orders
          namespace :v1 do
            resources :orders, only: [:index, :show]
          end
        end
        --- app/controllers/orders_controller.rb
        class OrdersController
          def show; end
        end
        --- app/controllers/v1/orders_controller.rb
        class Wanted
          def index; end
          def show; end
        end
        """,
    "axum": """
        --- src/main.rs
        fn app() -> Router {
            Router::new().nest("/v1/orders", sales())
        }
        fn sales() -> Router {
            Router::new().route("/", get(other)).route("/{id}", put(other).get(wanted))
        }
        async fn wanted() {}
        async fn other() {}
        """,
    "next": """
        --- src/app/(shop)/v1/orders/[id]/route.ts
        export async function PUT(request) {}
        export async function GET(request) {}
        --- src/app/v1/orders/route.ts
        export async function GET(request) {}
        """,
    "next pages": """
        --- pages/v1/orders/[id].tsx
        export default function wanted() {}
        """,
    "sveltekit": """
        --- src/routes/v1/orders/[id]/+server.js
        export function GET() {}
        export function DELETE() {}
        """,
}
HANDLERS = {"rails": "Wanted.show", "spring": "Sales.wanted", "next": "GET", "sveltekit": "GET"}


def named(graph, question):
    return [hit.node for hit in graph.search(question, recipe="keyword").hits if "name" in hit.why]


@pytest.mark.parametrize("framework", PROJECTS)
def test_a_route_finds_its_handler_and_no_other(graph, framework):
    write_files(PROJECTS[framework])
    graph.ingest(".")
    for question in ("GET /v1/orders/42", "where is `GET /v1/orders/:order` served?"):
        assert [node.title for node in named(graph, question)] == [HANDLERS.get(framework, "wanted")]
    assert not named(graph, "get /v1/invoices/42")
    assert not named(graph, "get /archive/orders/42")


@pytest.mark.parametrize(
    ("question", "handlers"),
    [
        ("/v1/orders/{id}", {"wanted", "other"}),
        ("get /orders/{id}", {"wanted"}),
        ("why is http://localhost:8080/v1/shops/1/orders/2?x=1 slow", {"other"}),
        ("see https://example.com/v1/orders/42", set()),
        ("delete /v1/orders/42", set()),
        ("get /orders", set()),
    ],
)
def test_a_route_may_be_named_in_several_ways(graph, question, handlers):
    write_files(PROJECTS["net/http"])
    graph.ingest(".")
    assert {node.title for node in named(graph, question)} == handlers


@pytest.mark.parametrize("path", ["/top", "/top/week", "/top/week/page/2"])
def test_the_optional_parts_of_a_route_may_be_left_out(graph, path):
    write_files("""
        --- config/routes.rb
        get "/top(/:length(/page/:page))" => "home#best"
        --- app/controllers/home_controller.rb
        class HomeController
          def best; end
        end
        """)
    graph.ingest(".")
    assert [node.title for node in named(graph, f"get {path}")] == ["HomeController.best"]


def test_a_literal_segment_beats_a_parameter(graph):
    write_files("""
        --- app.py
        @app.get("/users/{id}")
        def anyone(id): ...
        @app.get("/users/me")
        def myself(): ...
        """)
    graph.ingest(".")
    assert [node.title for node in named(graph, "GET /users/me")] == ["myself"]


def test_an_inline_handler_is_found_at_its_line(graph):
    write_files("""
        --- app.js
        app.get('/tags', (req, res) => res.json(tags));
        app.post('/tags', (req, res) => {
          res.status(201);
        });
        """)
    graph.ingest(".")
    assert graph.search("POST /tags").hits[0].ref == "app.js:2"


def test_middleware_is_not_taken_for_a_handler_that_is_unknown(graph):
    write_files("--- app.js\nfunction auth() {}\n\nrouter.get('/tags', auth, library.list);\n")
    graph.ingest(".")
    assert "auth" not in [node.title for node in named(graph, "GET /tags")]
    assert graph.search("GET /tags").hits[0].ref == "app.js:3"


def test_a_laravel_route_leads_to_the_method_that_it_names(graph):
    write_files("""
        --- routes/web.php
        <?php
        Route::prefix('admin')->middleware('auth')->group(function () {
            Route::get('/users/{id}', [Users::class, 'profile']);
        });
        --- app/Users.php
        <?php
        class Users {
            public function index() {}
            public function profile($id) {}
        }
        """)
    graph.ingest(".")
    assert [node.title for node in named(graph, "GET /admin/users/7")] == ["Users.profile"]


def test_a_ktor_handler_is_the_block_after_its_path(graph):
    write_files("""
        --- Routes.kt
        fun Route.orders() {
            route("/orders") {
                get("/open") {
                    listOpen()
                }
                get("/{id}") {
                    lookUp()
                }
            }
        }
        fun listOpen() {
            db.query("a")
        }
        fun lookUp() {
            db.query("b")
        }
        """)
    graph.ingest(".")
    assert "\n3. [Routes.kt:15] lookUp" in graph.context("how does GET /orders/7 reach the database?").text
