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
        "psql postgresql://app:p@{}@db/shop",
        "sshpass -p {} ssh db",
        "redis-cli -h cache -a {} info",
        "sqlcmd -S db -U sa -P '{}'",
        "docker login -u app -p {}",
        "mysqldump -p{} shop",
        "DB_PASS={} make report",
        "CREATE ROLE app LOGIN PASSWORD '{}'",
        "connect(password='x({}')",
        "db:\n  password: {}\n",
        "tool --token {}",
        "curl --user=app:{} https://example.com",
        "curl -H 'Authorization: token {}'",
        "curl -H 'Authorization: Bearer " + "a" * 300 + "{}'",
        "curl -b session=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJkZW1vIn0.{}",
        "AccountName=shop;AccountKey={};",
        "curl https://hooks.slack.com/services/T000/B000/{}",
        "git clone https://{}@github.com/team/shop",
        "sqlplus -S scott/{}@db:1521/shop @report.sql",
        "python report.py --db scott/{}@orcl",
        "curl -u {}: https://example.com",
        "sqlplus scott/{} < report.sql",
        "expdp userid=scott/{}@shop",
        "jdbc:oracle:thin:scott/{}@db:1521:shop",
        'oracledb.connect("scott/{}@db/shop")',
        "curl -H 'Cookie: lang=en; sessionid={}' https://example.com",
        "curl -s -b 'sid={}' https://example.com",
        "curl --cookie '_app={}' https://example.com",
        'get(url, cookies={{"session": "{}"}})',
        "https://example.com/app;jsessionid={}",
        "azcopy list 'https://shop.blob.core.windows.net/c?sv=2022-11-02&sp=r&sig={}%3D'",
        "https://shop.s3.amazonaws.com/a?X-Amz-Expires=60&X-Amz-Signature={}",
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
        "git clone https://$TOKEN@github.com/a/b https://someone@example.com/b.git",
        "sqlplus scott/$PW@db @reports/weekly.sql",
        "git clone https://ContosoEngineering2024@dev.azure.com/ContosoEngineering2024/p/_git/r",
        "ttest(x, sig=significance_level)",
        "sqlplus -S /nolog @reports/weekly.sql",
        "npx connect-bench --action actions/checkout@v4 team/shop@main",
        "go install github.com/oracle/tool@latest",
        "curl -b cookies.txt -H 'Cookie: lang=en; session=$SESSION' 'https://example.com?a=1'",
        "select count(*) from visits where session_id='4f2c9a7b1d3e4f2c9a7b' and cookie='yes'",
        "fit(sig=0.05); curl 'https://example.com/c?sv=2022-11-02&sig=$SIG'",
        "git log task-list-rendering-performance-improvements --grep 'bearer tokens'",
        "docker login --password-stdin; pip install scikit-learn; max_token=4096",
        "df[df.password==other.secret]",
        "select count(*) from users where has_password = 'Y' or reset_password='no'",
        "select * from a join b on a.password=b.password_hash",
        "select 'forgot password ', 'x' || 'password=' || pw || 'y'",
        "grep 'password=' app.log | grep -c 'failed'",
        r"rg -c 'password=\w+' logs",
        "find /var/lib/mysql -name '*.ibd' -print",
        "docker run --name mysql -p3306:3306 mysql",
        "mysql -e 'select 1' && pytest -pno:cacheprovider",
        "skopeo inspect docker://alpine:3.19@sha256:abc",
        "curl 'http://localhost:8000?email=a@example.com'",
        "cd /tmp;PWD=/tmp make",
        "Requests with no Authorization: Bearer token are left out.",
        "fetch --secret=prod-shop-readonly-2026 --page_token=CiAKGjBpNDd2Nmp2Zml2",
        "where token='0x" + "6b17" * 10 + "' and region = 'ASIAPACIFICSOUTHEAST'",
    ],
)
def test_variables_and_look_alikes_pass(query):
    assert Filing.parse(number(query=query)).query == query
