import pytest

from loregraph.engine.own_calls import action_of_call
from loregraph.language.actions import action_from
from loregraph.language.command_files import files_in
from loregraph.model.work import ToolUse


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("cat > a.py <<'EOF'\nx = 1\nEOF is no end\nEOF\npytest -x", "cat > a.py <<'EOF'\npytest -x"),
        ("git apply <<-PATCH\n+x = 1", "git apply <<-PATCH"),
        ("cat <<A >a && cat <<B >b\none\nA\ntwo\nB\nls", "cat <<A >a && cat <<B >b\nls"),
        ("git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\" && git push", "git commit -m … && git push"),
        ("echo 'x = 1' 2 >> a.py; echo done", "echo … >> a.py; echo done"),
        ("printf 'x = 1' | sudo tee a.py", "printf … | sudo tee a.py"),
        ("cat > a.py <<< 'x = 1'", "cat > a.py <<<…"),
        ("python -c 'import os\nprint(1)' 2>&1", "python -c … 2>&1"),
        (f"node -e '{'f();' * 60}'", "node -e …"),
        ("echo y | make \\\n all > /dev/null", "echo y | make \\\n all > /dev/null"),
        ("sed -i 's/walrus/otter/' a.py && pytest", "sed -i … a.py && pytest"),
        ("sed -i '' -e s/a/b/ -e 's/c/d/' 'a b.py'", "sed -i '' -e … -e … 'a b.py'"),
        ("git ls-files | xargs sed -Ei.bak s/a/b/", "git ls-files | xargs sed -Ei.bak …"),
        ("jq --arg v '2.0' '.v = $v' a.json > b.json", "jq --arg … … … a.json > b.json"),
        ("perl -pi -e 's/a/b/' a.py", "perl -pi -e … a.py"),
        ("uv run python3 -c \"print(1, file=open('a', 'w'))\"", "uv run python3 -c …"),
        ("node -e \"fs.writeFileSync('a', 'x')\"", "node -e …"),
        ("{ echo a; /bin/echo b; } &> a.txt", "{ echo …; /bin/echo …; } &> a.txt"),
        ("docker exec db sh -c 'echo fsync=off >> db.conf'", "docker exec db sh -c …"),
        ("echo '+x = 1' | git apply", "echo … | git apply"),
        ("echo a >| a.txt; echo b |& /usr/bin/tee b.txt", "echo … >| a.txt; echo … |& /usr/bin/tee b.txt"),
        ("echo a |\n tee a.txt", "echo … |\n tee a.txt"),
        ("if true; then echo a; fi > a.txt", "if true; then echo …; fi > a.txt"),
        ("sd walrus otter a.py", "sd …"),
        ("Set-Content a.py 'x = 1'", "Set-Content …"),
        ("sed -n '1,9p' a.py | awk '{print $1}'", "sed -n '1,9p' a.py | awk '{print $1}'"),
        ("python -c \"import shop; open('a.txt')\"", "python -c \"import shop; open('a.txt')\""),
        ("python -m pytest -c ci.ini -p xdist > log.txt", "python -m pytest -c ci.ini -p xdist > log.txt"),
        ("mysql -uroot -phunter2x shop", "mysql -uroot -p[masked] shop"),
        ("curl -u ada:hunter2x localhost", "curl -u ada:[masked] localhost"),
        ("export TOKEN=hunter2x && make", "export TOKEN=[masked] && make"),
        ("DB_PASSWORD=swordfish make", "DB_PASSWORD=[masked] make"),
        ("aws configure set aws_secret_access_key hunter2x", "aws configure set aws_secret_access_key [masked]"),
        (
            "kubectl create secret generic a --from-literal=b=hunter2x",
            "kubectl create secret generic a --from-literal=b=[masked]",
        ),
    ],
)
def test_a_command_is_kept_without_contents_and_secrets(command, kept):
    assert action_from(ToolUse("command", command)).subject == kept


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sed -n '1,80p' a.py && nl -ba 'b c.py' | sed -n 5p", [("read", "a.py"), ("read", "b c.py")]),
        ("head -n 20 a.py; tail -n +5 /tmp/b.py 2>/dev/null", [("read", "a.py"), ("read", "/tmp/b.py")]),
        ("cd lib && cat a.py; cd $HOME && cat b.py", [("read", "lib/a.py")]),
        ("cd src && cat a.py", [("read", "a.py")]),
        ("sed -i '' -e 's/a/b/' a.py; echo x >b.py", [("edit", "a.py"), ("edit", "b.py")]),
        ("perl -pi -e 's/a/b/' a.py; perl -Ilib b.pl c.txt", [("edit", "a.py")]),
        ("cat > a.py <<EOF\ncat b.py\nEOF", [("edit", "a.py")]),
        ("make > out.txt | tee log.txt; cat *.py $FILE; echo x >&2", []),
    ],
)
def test_the_files_that_a_command_prints_or_writes_are_found(command, files):
    assert list(files_in(command, "/shop/src")) == files


def test_a_secret_is_masked_before_its_line_is_cut():
    key = "ghp_" + "a1B2c3D4e5" * 4
    action = action_from(ToolUse("command", f"{'a ' * 195}{key}", output=f"error: {'a ' * 88}{key}", failed=True))
    assert "ghp_" not in action.subject + action.error


def test_a_file_of_secrets_gives_no_error_lines_and_no_digests():
    output = "ERROR_PAGE=walrus\nerror: walrus\ncat: b: No such file or directory"
    assert "walrus" not in action_from(ToolUse("command", "make; cat .env b", output=output, failed=True)).error
    assert not action_from(ToolUse("edit", "/shop/.env", new_text="NAME=walrus")).added


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ("shop login --password hunter2x", "error: hunter2x is refused", "error: [masked] is refused"),
        ("API_TOKEN=hunter2x ./sync", "ValueError: 'hunter2x' has expired", "ValueError: '[masked]' has expired"),
        ("shop load <<EOF\npassword: hunter2x\nEOF", "error: hunter2x is weak", "error: [masked] is weak"),
        ("source .env && make", ".env: line 2: hunter2x: command not found", ".env: line 2: [masked]"),
        (". ./.env && make", "error: no database", "error: no database"),
    ],
)
def test_an_error_does_not_repeat_a_secret_that_its_command_was_given(command, output, kept):
    assert action_from(ToolUse("command", command, output=output, failed=True)).error == kept


def test_the_error_of_a_gateways_call_does_not_repeat_a_secret_argument():
    assert action_of_call("db/open", {"password": "hunter2x"}, "hunter2x is refused").error == "[masked] is refused"


def test_a_gateways_call_is_kept_without_what_it_wrote():
    action = action_of_call("files/edit", {"path": "a.py", "newText": "x = 1"}, None)
    assert action.subject == 'files/edit(path="a.py", newText=…)'


def test_the_digest_of_a_line_cannot_confirm_its_password():
    one, other = (
        action_from(ToolUse("edit", "a.py", new_text=f'password = "{word}"')) for word in ("hunter2x", "9lives!")
    )
    assert one.added == other.added


def test_the_end_of_a_huge_output_is_read():
    action = action_from(ToolUse("command", "make", output="ok\n" * 3_000_000 + "fatal: out of memory", failed=True))
    assert action.error == "fatal: out of memory"
