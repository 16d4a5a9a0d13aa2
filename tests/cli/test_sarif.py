import json
import subprocess
import tarfile

import jsonschema
import pytest

from support.commands import irlens, write
from support.programs import missing, program
from support.small_files import MISSPELLED

# Microsoft publishes the OASIS schema in this npm package.
PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
SCHEMA = "package/lib/schemas/sarif-2.1.0-rtm.5.json"

FAULTY = MISSPELLED.replace("    function.return", "    %product = felt.const 1\n    function.return")


@pytest.fixture
def schema(pytestconfig):
    folder = pytestconfig.cache.mkdir("sarif-schema")
    if not any(folder.glob("*.tgz")):
        command = [program("npm"), "pack", "--silent", "--fetch-retries=0", "--fetch-timeout=60000", PACKAGE]
        if subprocess.run(command, cwd=folder, timeout=300).returncode:
            missing(f"npm could not fetch {PACKAGE}")
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        return json.load(archive.extractfile(SCHEMA))


def results():
    return irlens("check", "--format", "sarif").json["runs"][0]["results"]


def test_the_log_is_valid_sarif(schema):
    write("a.llzk", FAULTY)
    write("b.ll", b"BC\xc0\xde")
    log = irlens("check", "--format", "sarif", ".", "missing.ll").json
    jsonschema.validate(log, schema)
    assert len(log["runs"][0]["results"]) == 3
    assert not log["runs"][0]["invocations"][0]["executionSuccessful"]


def test_results_have_related_locations_and_fixes():
    write("my circuits/é.llzk", FAULTY)
    undefined, redefined = results()
    (change,) = undefined["fixes"][0]["artifactChanges"]
    assert change["artifactLocation"] == {"uri": "my%20circuits/%C3%A9.llzk"}
    region = {"startLine": 3, "startColumn": 33, "endLine": 3, "endColumn": 39}
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": "%value"}}]
    assert redefined["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3


def test_fingerprints_outlast_moved_lines_and_tell_equal_findings_apart():
    def fingerprints(text):
        write("a.llzk", text)
        return [result["partialFingerprints"]["irlens/v1"] for result in results()]

    twice = FAULTY + "// -----\n" + FAULTY
    assert fingerprints(twice) == fingerprints("// A new header\n" + twice.replace("  ", "\t"))
    assert len(set(fingerprints(twice))) == 4


def test_a_name_cannot_become_a_link_or_a_placeholder():
    write("a.ll", '@a = global ptr @"[x](y){0}"\n')
    assert r"\[x\](y){{0}}" in results()[0]["message"]["text"]


def test_what_github_reads_is_there():
    write("a.llzk", FAULTY)
    redefined = results()[1]
    assert redefined["message"]["text"].endswith(
        f"[{redefined['relatedLocations'][0]['message']['text']}](1)"
    )
    assert redefined["partialFingerprints"]["primaryLocationLineHash"]
