"""Each form has "§" where the secret stands."""

import pytest

from loregraph.language.secrets import MASK, is_secret_file, mask

ANY_WORD = [
    "db:\n  password: §",
    'db:\n  password: "§"  # prod',
    "db:\n  password: |\n    §\n  host: x",
    "db:\n  password: >-\n    §",
    "db:\n  password:\n    §",
    "db:\n  password: &pw §",
    "db:\n  password: !!str §",
    "env:\n  - name: DB_PASSWORD\n    value: §",
    'env:\n  - name: DB_PASSWORD\n    value: "§"',
    'env:\n  - value: "§"\n    name: DB_PASSWORD',
    "envVars:\n  - key: DB_PASSWORD\n    sync: false\n    value: §",
    "environment:\n  - POSTGRES_PASSWORD=§",
    'environment:\n  - "MYSQL_ROOT_PASSWORD=§"',
    "environment:\n  POSTGRES_PASSWORD: ${PG_PASSWORD:-§}",
    "command: redis-server --requirepass §",
    'command: ["redis-server", "--requirepass", "§"]',
    "args:\n  - --password\n  - §",
    "args:\n  - --db-password=§",
    "NEO4J_AUTH: neo4j/§",
    '[db]\npassword = "§"',
    '[db]\npassword = """\n§\n"""',
    "[db]\npassword = §",
    "[db]\npwd: §",
    "spring.datasource.password=§",
    "spring.datasource.password §",
    "spring.datasource.password=${DB_PASSWORD:§}",
    "spring.datasource.url=jdbc:mysql://h/db?user=a&password=§",
    "storePassword=§",
    "<password>§</password>",
    "<password>\n  §\n</password>",
    "<password><![CDATA[§]]></password>",
    '<property name="password" value="§"/>',
    '<property name="hibernate.connection.password">§</property>',
    "<property><name>db.password</name><value>§</value></property>",
    "<property>\n  <name>db.password</name>\n  <value>§</value>\n</property>",
    '<add key="ApiSecret" value="§" />',
    '<add value="§" key="DbPassword" />',
    '<add name="db" connectionString="Server=x;User Id=sa;Password=§;" />',
    '<user username="tomcat" password="§" roles="x"/>',
    "<key>Password</key>\n<string>§</string>",
    '{"password": "§"}',
    '{"password":\n  "§"}',
    '[{"name": "DB_PASSWORD", "value": "§"}]',
    '{\n  "ParameterKey": "DBPassword",\n  "ParameterValue": "§"\n}',
    '"adminPassword": {\n  "value": "§"\n}',
    "DBPassword:\n  Type: String\n  Default: §",
    "ENV DB_PASSWORD=§",
    "ENV DB_PASSWORD §",
    'ENV A=1 \\\n    DB_PASSWORD="§"',
    'RUN echo "root:§" | chpasswd',
    'resource "aws_db_instance" "x" {\n  password = "§"\n}',
    'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    'resource "aws_ssm_parameter" "x" {\n  name  = "/prod/db/password"\n  type  = "SecureString"\n  value = "§"\n}',
    "  password = <<EOT\n§\nEOT",
    "CREATE USER app WITH PASSWORD '§';",
    "ALTER ROLE app WITH LOGIN ENCRYPTED PASSWORD '§';",
    "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
    "CREATE USER 'app'@'%' IDENTIFIED WITH mysql_native_password BY '§';",
    "CREATE USER app IDENTIFIED BY §;",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "SET PASSWORD FOR 'a'@'b' = PASSWORD('§');",
    "INSERT INTO users (name, password) VALUES ('admin', '§');",
    "UPDATE users SET password = crypt('§', gen_salt('bf'));",
    "CREATE USER MAPPING FOR a SERVER s OPTIONS (user 'a', password '§');",
    "      - run: mysql -uroot -p§ db",
    "      - run: sshpass -p § ssh x",
    "      - run: redis-cli -a § ping",
    "      - run: helm install x --set db.password=§",
    "fastcgi_param DB_PASSWORD §;",
    "SetEnv DB_PASSWORD §",
    "      - run: docker login -u me -p § reg.io",
    "az login --service-principal -u me -p §",
    "sqlcmd -U sa -P § -Q 'select 1'",
    "keytool -genkey -storepass § -keypass §",
    "openssl pkcs12 -export -passout pass:§",
    "bindpw §",
    "redis-cli config set requirepass §",
    "requirepass §",
    "masterauth §",
    "  stats auth admin:§",
    "  auth_pass §",
    "export DB_PASSWORD=§",
    "export API_TOKEN=§",
    "export DB_PASSWORD='§'",
    ': "${DB_PASSWORD:=§}"',
    "set -x DB_PASSWORD §",
    '$env:DB_PASSWORD = "§"',
    "DB_PASSWORD ?= §",
    "DB_PASSWORD := §",
    'Environment="DB_PASSWORD=§"',
    'set(DB_PASSWORD "§")',
    '    storePassword "§"',
    '(def db {:password "§"})',
    'password = "§"',
    'password :: String\npassword = "§"',
    "define('DB_PASSWORD', '§');",
    '<input type="password" name="pw" value="§">',
]
ONLY_MADE_UP = [
    "env:\n  - {name: DB_PASSWORD, value: §}",
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  dsn: §",
    "apiVersion: v1\nstringData:\n  admin: §\n  config.yaml: |\n    thing: §\nkind: Secret",
    '{"kind": "Secret", "data": {"dsn": "§"}}',
    "passwords:\n  - §",
    'api_keys:\n  - "§"',
    "secrets:\n  stripe: §",
    '<string name="api_secret">§</string>',
    '<meta-data android:name="com.x.API_KEY" android:value="§"/>',
    "ARG NPM_TOKEN=§",
    'RUN echo "//registry.npmjs.org/:_authToken=§" > .npmrc',
    '  secret_string = "§"',
    'proxy_set_header Authorization "Bearer §";',
    "proxy_set_header X-Api-Key §;",
    'set $api_token "§";',
    'config :app, secret_key_base: "§"',
    "PrivateKey = §",
    "client-key-data: §",
]
KEY = "Xk7pQ2mZ" + "r9Lw4Tb8"


@pytest.mark.parametrize(
    ("forms", "secret"), [(ANY_WORD, "marmalade"), (ANY_WORD, "hunter2prod"), (ANY_WORD + ONLY_MADE_UP, KEY)]
)
def test_a_secret_in_configuration_is_masked_and_the_lines_stay(forms, secret):
    for form in forms:
        masked = mask(form.replace("§", secret))
        assert secret not in masked
        assert masked.count("\n") == form.count("\n")
        assert mask(masked) == masked


def test_all_of_a_block_and_each_row_of_an_insert_is_masked():
    assert mask(f"token: |\n  {KEY}\n  abc=\nhost: db") == f"token: |\n  {MASK}\n  {MASK}\nhost: db"
    rows = "INSERT INTO users (id, password, name) VALUES (f(1, 2), '{}', 'ann'),\n(2, '{}', 'bo');"
    assert mask(rows.format("marmalade", KEY)) == rows.format(MASK, MASK)


def test_only_the_document_that_is_a_kubernetes_secret_loses_its_data():
    manifest = "kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret\ndata:\n  dsn: {}\ntype: Opaque\n"
    assert mask(manifest.format("cG9zdGdyZXM=")) == manifest.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "password: ${{ secrets.DOCKER_PASSWORD }}",
        "secrets:\n  token: ${{ secrets.NPM_TOKEN }}\n  other: inherit",
        "secrets:\n  - db_password\n  - api_key2",
        "SECRET_KEY: ${SECRET_KEY:?Variable not set}",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
        "- name: DB_PASSWORD\n- name: MODE\n  value: production",
        "kind: Secret\ndata:\n  dsn: {{ .Values.dsn | b64enc }}",
        "password:\n  type: string\n  description: |\n    What the user types.",
        "password: |\n  Enter it again here.",
        "password: !Ref DatabasePassword",
        'variable "db_password" {\n  type = string\n}\nvariable "region" {\n  default = "frankfurt"\n}',
        "password = var.db_password",
        '<input type="password" name="pw" value="{{ .form.Password }}">',
        "CREATE TABLE users (\n  password varchar(60) NOT NULL\n);",
        "INSERT INTO users (name, password) VALUES ($1, $2);",
        'msg = "Check your AUTH_PASSWORD_VALIDATORS setting."',
        "Redis has the requirepass parameter\nfor that.",
        "docker login -u me -p $REGISTRY_PASSWORD",
        'get "/login/forgot_password" => "login#forgot_password"',
        'results = append(results, "Continuation Token: "+r.ContinuationToken)',
        "Fix a bug when resetting password (#1171)",
        "if not password:\n    continue",
        "fields = {\n  name: 'password',\n  value: typed\n}",
    ],
)
def test_references_and_declarations_in_configuration_stay(text):
    assert mask(text) == text


def test_files_of_secrets_are_told_from_their_samples_and_from_code():
    secret = """.env .env.production app/prod.env .envrc .npmrc .pypirc .git-credentials .aws/credentials .kube/config
    certs/tls.key infra/prod.tfvars terraform.tfstate.backup kubeconfig config/secrets.yml .streamlit/secrets.toml
    service-account.json .docker/config.json secrets/db_password db/password.txt release.jks .zsh_history
    secrets.prod.yaml config/prod.secrets.yml gcp-credentials.json secrets/db.json api_key.txt token.txt id_rsa.bak
    .envs/.production/.django android/key.properties terraform.tfvars.bak"""
    others = """.env.example .env.local.sample prod.tfvars.example src/secrets.py docs/secrets.md credentials.go
    secrets/rotate.py locales/en/auth.json k8s/service-account.yaml templates/password.html django/docs/passwords.txt
    chart/templates/secrets.yaml .github/workflows/secrets.yml bin/secrets secrets/Makefile secrets/package.json
    res/layout/password.xml example.tfvars .env.d.ts"""
    assert [path for path in secret.split() if not is_secret_file(path)] == []
    assert [path for path in others.split() if is_secret_file(path)] == []
