//! A name, then its value, wherever the syntax puts it. `§` is a secret's place, and the rest must stay.

use fastrand::Rng;
use sideband_redact::{MARKER, redact};

use crate::samples::{VALUES, make};

/// Checks each text with each of `values` in its places, and lists all that differ.
#[track_caller]
fn assert_redacted(texts: &[&str], values: &[&str]) {
    let rng = &mut Rng::with_seed(1);
    let mut wrong = Vec::new();
    for text in texts {
        let results =
            values.iter().map(|shape| redact(&text.replace('§', &make(shape, rng))).text.into_owned());
        wrong.extend(results.into_iter().find(|result| *result != text.replace('§', MARKER)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_space_or_invisible_mark_hides_a_secret() {
    assert_redacted(
        &[
            "password:\u{a0}§",
            "password\u{202f}=\u{2003}§",
            "pass\u{200b}word: §",
            "\u{feff}API_KEY=§\r\nPORT=80\r\n",
            "\x1b[1mpassword\x1b[0m: §",
            "password: “§”",
            "{&quot;password&quot;:&quot;§&quot;}",
            "the\u{a0}password\u{a0}is\u{a0}§",
            r#"{"body": "{\"env\": \"A=1\\nDB_PASSWORD=§\\nB=2\"}"}"#,
        ],
        VALUES,
    );
    assert_redacted(&["password: §, ok"], &["\u{202a}{a9}42\u{202c}", "{a5}\u{ad}{a5}42"]);
}

#[test]
fn a_word_may_follow_the_name() {
    assert_redacted(
        &[
            "DB_PASSWORD_REPLICA=§",
            "API_KEY_OPENWEATHER=§",
            "GITHUB_TOKEN_CI: §",
            "\"SecretString\": \"§\"",
            "passwordForAdmin = '§'",
            "db.password.replica=§",
            "API_KEY_2=§",
        ],
        VALUES,
    );
}

#[test]
fn a_name_and_its_value_may_be_fields_of_one_record() {
    assert_redacted(
        &[
            r#"[{"name": "DB_PASSWORD", "value": "§"}, {"name": "HOST", "value": "db-01x"}]"#,
            r#"{"value": "§", "key": "api_key"}"#,
            "{\n  \"Name\": \"/prod/db/password\",\n  \"Type\": \"SecureString\",\n  \"Value\": \"§\"\n}",
            r#"<string name="api_key">§</string>"#,
            r#"<add key="SmtpPassword" value="§" />"#,
            "<key>APIKey</key>\n<string>§</string>",
            "<property>\n  <name>db.password</name>\n  <value>§</value>\n</property>",
            "variable \"db_password\" {\n  type    = string\n  default = \"§\"\n}",
            "inputs:\n  api_key:\n    required: false\n    default: §\n  region:\n    default: eu1west22",
            "ParameterKey=DBPassword,ParameterValue=§",
            "aws ssm put-parameter --name /prod/db/password --value § --type SecureString",
        ],
        VALUES,
    );
}

#[test]
fn the_value_may_come_further_on() {
    assert_redacted(
        &[
            "The password is:\n```\n§\n```\nThen run build2go.",
            "Here is the API key for staging:\n\n```text\n§\n```",
            "密码如下：\n§",
            "## Password\n\n§",
            "const apiKey =\n  \"§\";",
            "process.env.DB_PASSWORD || '§'",
            "const password = options.pw ?? \"§\";",
            "os.getenv(\"DB_PASSWORD\", \"§\")",
            "password = os.environ.get(\"DB\", \"§\")",
            "${DB_PASSWORD:-§}",
            "var apiKey string = \"§\"",
            "const API_KEY: &'static str = \"§\";",
            "char password[] = \"§\";",
            "#define WIFI_PASSWORD \"§\"",
            "api_key = SecretStr(\"§\")",
            "SECRET_KEY = b'§'",
            "user.setPassword(\"§\")",
            "page.getByLabel('Password').fill('§')",
            "password = live ? \"§\" : \"§\"",
            "password = \"\"\"\n§\n\"\"\"",
            "password = <<EOF\n§\nEOF",
            "The admin password, which I rotated, is §",
        ],
        VALUES,
    );
}

#[test]
fn a_list_or_a_column_goes_whole() {
    assert_redacted(
        &[
            "api_keys:\n  - §\n  - §\nhosts:\n  - web01prod",
            "passwords:\n  ann: §\n  bob: §\nhost: web01prod",
            "API_KEYS = [\n  \"§\",  # old\n  \"§\",\n]",
            "\"passwords\": [\"§\", \"§\"], \"host\": \"web01prod\"",
            "Passwords:\n\n1. `§` (staging)\n2. `§` (live)",
            "| User | Password | Host |\n|---|---|---|\n| ann1 | § | web01prod |\n| bob2 | `§` | web02prod |",
            "user,password,note\nann1,§,x\n\"Lee, Bob\",\"§\",y",
            "user\tapi_key\nann1\t§",
            " id | name | password\n----+------+---------\n  1 | ann1 | §\n  2 | bob2 | §\n(2 rows)",
            " password\n----------\n §\n §\n(2 rows)",
            "+----+----------+\n| id | password |\n+----+----------+\n|  1 | § |\n+----+----------+",
            "USER   PASSWORD\nann1   §",
            "| Name | Type | Value |\n|-|-|-|\n| API_KEY | string | § |\n| HOST | string | web01prod |",
            "INSERT INTO users (name, at, password) VALUES ('ann1', now(), '§'),\n  ('Lee, Bob', 2, '§');",
            "The passwords are § and §.",
            "账号,密码\nann1,§",
        ],
        VALUES,
    );
}

#[test]
fn an_odd_value_goes_whole() {
    let values =
        ["$uperS3cret99", "it's4me", "ab\"cd{d2}", "correct horse battery staple", "k9#Lm(2$xQ", "pässw0rt"];
    assert_redacted(
        &["DB_PASSWORD=§\nPORT=80", "db:\n  password: §\n  port: 80", "password = \"§\""],
        &values,
    );
    assert_redacted(&["PASSWORD '§';"], &["it''s4me"]);
}

#[test]
fn a_private_key_in_base64_goes_and_a_certificate_stays() {
    let begin = "LS0tLS1CRUdJTi";
    let key = format!("{begin}{}{{a400}}==", ["BSU0Eg", "UFJJVkFU", "RSBLRVkt"].concat());
    let certificate = make(&format!("{begin}BDRVJUSUZJQ0FURS0tLS0t{{a400}}"), &mut Rng::with_seed(1));
    assert_redacted(
        &[&format!("client-certificate-data: {certificate}\nclient-key-data: §\n"), "blob: §"],
        &[&key],
    );
}

#[test]
fn what_only_stands_beside_a_name_stays() {
    assert_redacted(
        &[
            "--- PASS: TestLogin2FA (0.01s)",
            "PASS src/login2.test.ts",
            "pass --max-old-space-size=4096 to node",
            "fastcgi_pass 127.0.0.1:9000;",
            "proxy_pass backend1;",
            "docker run --name mongo -p 27017:27017",
            "docker run --name db -d mysql -p3306:3306",
            "sshpass -e ssh -p 2222 host",
            "Authorization: 'Bearer ' + token, Accept: 'application/json'",
            "log(\"password: \" + password + \" for user2\")",
            "password = getpass(\"Password: \")",
            "private_key: Ed25519PrivateKey",
            "PRIVATE_KEY=certs/server2024.pem",
            "DB_PASSWORD=\nDB_PORT=5432",
            "DB_PASSWORD=$DB_PASS2",
            "PASSWORD_ENCODER=bcrypt",
            "pub eq_token: Token![=],",
            "let private_key_der: Pkcs8V1Der = key.as_der();",
            "const key = headerNameToString(headers[i])",
            "    self.client_key = keyfile",
            "SECRET_NAME=prod-db2",
            "secret = client.get(\"prod/db-v2\")",
            "if not password:\n    continue",
            "password:\n  type: string\n  minLength: 12",
            "secrets:\n  - db_password_v2",
            "Password: must be at least 8 characters",
            "passwd: Authentication token manipulation error",
            "<input type=\"password\" id=\"pw1field\" class=\"mt-2\">",
            "- name: DB_PASSWORD\n  valueFrom: x\n- name: HOST\n  value: web01prod",
            "| Model | Tokens |\n|---|---|\n| small | 120k/200k |",
            "connect(user, password,\n        host2name, port)",
            "plain\u{a0}text, \u{202a}marks\u{202c}, ＷＩＤＥ and \x1b[1mcolour\x1b[0m\r\n",
        ],
        &[""],
    );
}
