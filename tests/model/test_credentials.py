import pytest

from filings import number
from measure_widget import Filing, FilingError
from measure_widget.model.credentials import mask_credentials

SECRET = "Zq7" * 12


@pytest.mark.parametrize(
    "template",
    [
        "psql postgresql://app:{}@db/shop",
        "PGPASSWORD={} psql",
        "mysql -u app -p{} shop",
        "tool --password {}",
        'connect(password="{}")',
        '{{"password": "{}"}}',
        "Server=db;Pwd={};",
        "curl -u app:{} https://example.com",
        "curl -H 'Authorization: Bearer {}'",
        "https://example.com/?api_key={}",
        "GH=ghp_{}",
        "key sk-ant-{}",
    ],
)
def test_a_credential_is_refused_without_repeating_it_and_can_be_masked(template):
    query = template.format(SECRET)
    with pytest.raises(FilingError, match=r"query holds a.*environment variable") as refusal:
        Filing.parse(number(query=query))
    masked = mask_credentials(query)
    assert SECRET not in str(refusal.value) + masked
    assert Filing.parse(number(query=masked)).query == masked


@pytest.mark.parametrize(
    "query",
    [
        "psql postgresql://app:$PGPASSWORD@db/shop",
        'PGPASSWORD="${DB_PASSWORD}" psql',
        'curl -H "Authorization: Bearer $TOKEN" http://localhost:8000/a@b',
        "connect(password=os.environ['PW'], user=args.user)",
        "connect(password=args.password)",
        "connect(password=password)",
        "select count(*) from users where password is null or password = ''",
        "select * from a join b on a.password=b.password where reset_password=true",
        "select count(*) from events where kind = 'password' and forgot_password=1",
        "mysql -u app -p shop",
        "git log task-list-rendering-performance-improvements --grep 'bearer tokens'",
        "docker login --password-stdin; pip install scikit-learn; max_token=4096",
    ],
)
def test_variables_and_look_alikes_pass(query):
    assert Filing.parse(number(query=query)).query == query
