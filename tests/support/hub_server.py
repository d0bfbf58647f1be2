"""As much of the Hugging Face Hub as its real clients need, on loopback."""

import base64
import hashlib
import json
import os
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

import xet_store
import yaml

TOKEN = "hf_loopback"
LICENCES = ("cc-by-4.0", "cc0-1.0", "mit", "odc-by", "other")
PAGE = 7
"""Entries in a page of a listing, and in `siblings`. The Hub has a thousand to a page."""
_REPO = r"(?P<name>[^/]+/[^/]+)"


@dataclass
class Repo:
    """`commits` has the files of each commit by its hash, and `log` the paths that each touched.

    `large` has the name and bytes of each large file by its hash, until it is erased. A repository
    that is `xet_only` takes them only through Xet, and knows no LFS hash for them.
    """

    private: bool
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    log: list = field(default_factory=list)
    large: dict = field(default_factory=dict)
    branches: list = field(default_factory=lambda: ["main"])
    xet_only: bool = False
    xet_hashes: dict = field(default_factory=dict)
    made: int = 0

    @property
    def files(self):
        return self.commits[self.resolve("main")]

    def resolve(self, revision):
        if revision == "main":
            return list(self.commits)[-1]
        return revision if revision in self.commits else self.tags.get(revision)

    def commit(self, adds, deletes=()):
        old = self.files if self.commits else {}
        self.made += 1
        sha = f"{self.made:08x}{os.urandom(16).hex()}"
        for path in filter(_is_large, adds):
            self.large[_describe(self, path, adds[path])["stored_as"]] = path, adds[path]
        self.commits[sha] = {path: old[path] for path in old if path not in deletes} | adds
        self.log.append([*adds, *deletes])
        return sha

    def all_bytes(self):
        """Every file that can still be had, from history and from storage."""
        in_history = [data for files in self.commits.values() for data in files.values()]
        return {*in_history, *(data for _, data in self.large.values())}


class HubServer:
    """`interfere(method, path)` may give a reply in place of the Hub's, or "lose" the Hub's own."""

    def __init__(self):
        self.xorbs, self.xet_files = {}, {}  # a client remembers what it has sent
        self.reset()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self._server.handle_error = lambda *_: None  # tests kill clients in mid-request
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def reset(self):
        self.repos, self.objects, self.requests = {}, {}, []
        self.used_storage = 0
        self.interfere = lambda method, path: None

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, home, xet=False):
        """What points both clients here, and at nothing else."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN": TOKEN,
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "0" if xet else "1",
            "HF_XET_DATA_DEFAULT_CAS_ENDPOINT": self.url,
            "HF_XET_TELEMETRY_ENABLED": "0",
            "HF_XET_XORB_COMPRESSION_POLICY": "lz4",
            "HF_XET_CLIENT_RETRY_BASE_DELAY": "1ms",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def add(self, name, files, private=False):
        self.repos[name] = Repo(private)
        self.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n", **files})
        self.repos[name].log.clear()
        return self.repos[name]

    def answer(self, method, path, query, body, signed_in):
        for verbs, pattern, respond in _ROUTES:
            if method in verbs and (match := re.fullmatch(pattern, path)):
                parts = {key: unquote(value or "") for key, value in match.groupdict().items()}
                if respond in _WRITES and not signed_in:
                    return _error(401, "Invalid username or password.")
                repo = self.repos.get(parts.get("name"))
                if "name" in parts and (repo is None or (repo.private and not signed_in)):
                    return _error(404, "Repository not found", "RepoNotFound")
                if "revision" in parts:
                    parts["revision"] = repo.resolve(parts["revision"] or "main")
                    if parts["revision"] is None:
                        return _error(404, "Invalid rev id", "RevisionNotFound")
                return respond(self, repo, body=body, query=query, address=path, **parts)
        return _error(404, "no such page")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        hub, address = self.server.hub, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append((self.command, address.path))
        reply = interference = hub.interfere(self.command, address.path)
        if reply in (None, "lose"):
            signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
            reply = hub.answer(self.command, address.path, parse_qs(address.query), body, signed_in)
        if interference == "lose":
            self.close_connection = True
        else:
            self.reply(*reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

    def reply(self, status, body, headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        if status == 200 and (
            span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        ):
            status, data = 206, data[int(span[1]) : int(span[2]) + 1 if span[2] else None]
        self.send_response(status)
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _error(status, message, code=None):
    return status, {"error": message}, {"X-Error-Code": code} if code else {}


def _is_large(path):
    return path.endswith((".parquet", ".png", ".gz"))


def _describe(repo, path, data):
    blob = hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()
    entry = {"type": "file", "path": path, "size": len(data), "oid": blob}
    if not _is_large(path):
        return entry
    entry["oid"] = blob[::-1]  # that of a pointer
    if repo.xet_only:
        return entry | dict.fromkeys(("xetHash", "stored_as"), repo.xet_hashes[data])
    sha256 = hashlib.sha256(data).hexdigest()
    large = {"oid": sha256, "size": len(data), "pointerSize": 130}
    return entry | {"lfs": large, "stored_as": sha256}


def _entries(repo, revision):
    files = repo.commits[revision]
    folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
    listed = [{"type": "directory", "path": path, "oid": "0" * 40} for path in sorted(folders)]
    return listed + [_describe(repo, path, data) for path, data in files.items()]


def _paged(hub, entries, address, query):
    start = int(query.get("cursor", [0])[0])
    following = f"{hub.url}{address}?{urlencode(query | {'cursor': start + PAGE}, doseq=True)}"
    headers = {"Link": f'<{following}>; rel="next"'} if start + PAGE < len(entries) else {}
    return 200, entries[start : start + PAGE], headers


def _create(hub, repo, body, **_):
    asked = json.loads(body)
    name = f"{asked['organization']}/{asked['name']}"
    status = 409 if name in hub.repos else 200
    if status == 200:
        hub.add(name, {}, private=asked.get("visibility") == "private")
    return status, {"url": f"{hub.url}/datasets/{name}"}, {}


def _validate(hub, repo, body, **_):
    front = yaml.safe_load(json.loads(body)["content"].split("---\n")[1])
    if front.get("license", "other") not in LICENCES:
        return 400, {"errors": [{"message": f'"license" must be one of {LICENCES}'}]}, {}
    return 200, {"errors": [], "warnings": []}, {}


def _info(hub, repo, name, revision, **_):
    info = {
        "id": name,
        "sha": revision,
        "private": repo.private,
        "lastModified": f"2026-01-01T00:{int(revision[:8], 16):02}:00.000Z",
        "usedStorage": hub.used_storage + sum(len(data) for _, data in repo.large.values()),
        "siblings": [{"rfilename": path} for path in list(repo.commits[revision])[:PAGE]],
    }
    return 200, info, {}


def _tree(hub, repo, revision, folder, query, address, **_):
    prefix, deep = f"{folder}/" if folder else "", query.get("recursive", [""])[0].lower() == "true"
    below = [entry for entry in _entries(repo, revision) if entry["path"].startswith(prefix)]
    if not below:
        return _error(404, f"{folder} does not exist", "EntryNotFound")
    shown = [entry for entry in below if deep or "/" not in entry["path"][len(prefix) :]]
    return _paged(hub, shown, address, query)


def _paths_info(hub, repo, revision, body, **_):
    paths = parse_qs(body.decode())["paths"]
    return 200, [entry for entry in _entries(repo, revision) if entry["path"] in paths], {}


def _download(hub, repo, revision, path, **_):
    data = repo.commits[revision].get(path)
    if data is None:
        return _error(404, "Entry not found", "EntryNotFound")
    return 200, data, {"X-Repo-Commit": revision, "ETag": f'"{_describe(repo, path, data)["oid"]}"'}


def _preupload(hub, repo, body, **_):
    files = []
    for path in (file["path"] for file in json.loads(body)["files"]):
        known = _describe(repo, path, repo.files[path]) if path in repo.files else {}
        mode = "regular" if not _is_large(path) else "xet" if repo.xet_only else "lfs"
        hashes = {"oid": known.get("lfs", known).get("oid"), "xetHash": known.get("xetHash")}
        files.append({"path": path, "uploadMode": mode, "shouldIgnore": False, **hashes})
    return 200, {"files": files}, {}


def _batch(hub, repo, body, **_):
    objects = json.loads(body)["objects"]
    for wanted in objects:
        if wanted["oid"] not in hub.objects:
            wanted["actions"] = {"upload": {"href": f"{hub.url}/objects/{wanted['oid']}"}}
    return 200, {"transfer": "basic", "objects": objects}, {}


def _store(hub, repo, oid, body, **_):
    if hashlib.sha256(body).hexdigest() != oid:
        return _error(400, "wrong hash")
    hub.objects[oid] = body
    return 200, b"", {}


def _xet_token(hub, repo, **_):
    token = {"casUrl": hub.url, "accessToken": "xet_loopback", "exp": 2**32}
    names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
    return 200, token, dict(zip(names, token.values(), strict=True))


def _xorb(hub, repo, key, body, **_):
    hub.xorbs[key] = xet_store.chunks_of(body)
    return 200, {"was_inserted": True}, {}


def _xet_shard(hub, repo, body, **_):
    files = xet_store.files_of(body, hub.xorbs)
    hub.xet_files |= files
    hub.objects |= {hashlib.sha256(data).hexdigest(): data for data in files.values()}
    return 200, {"result": 1}, {}


def _commit(hub, repo, name, body, **_):
    adds, deletes = {}, []
    for line in map(json.loads, body.splitlines()):
        key, value = line["key"], line["value"]
        if key == "header" and value.get("parentCommit") not in (None, repo.resolve("main")):
            return _error(412, "A commit has happened since. Please refresh and try again.")
        if key == "lfsFile" and value["algo"] == "xet":
            adds[value["path"]] = hub.xet_files[value["oid"]]
            repo.xet_hashes[adds[value["path"]]] = value["oid"]
        elif key == "file":
            adds[value["path"]] = base64.b64decode(value["content"])
        elif key == "lfsFile":
            adds[value["path"]] = hub.objects[value["oid"]]
        elif key == "deletedFile":
            deletes.append(value["path"])
    if any(path not in repo.files for path in deletes):
        return _error(404, "A file with this name doesn't exist", "EntryNotFound")
    sha = repo.commit(adds, deletes)
    return 200, {"commitOid": sha, "commitUrl": f"{hub.url}/datasets/{name}/commit/{sha}"}, {}


def _tag(hub, repo, revision, body, **_):
    tag = json.loads(body)["tag"]
    if tag in repo.tags:
        return _error(409, "Tag reference exists already")
    repo.tags[tag] = revision
    return 200, {}, {}


def _delete_tag(hub, repo, tag, **_):
    if repo.tags.pop(tag, None) is None:
        return _error(404, "Invalid rev id", "RevisionNotFound")
    return 200, {}, {}


def _refs(hub, repo, **_):
    def listed(kind, commits):
        return [{"name": n, "ref": f"refs/{kind}/{n}", "targetCommit": commits[n]} for n in commits]

    branches = listed("heads", dict.fromkeys(repo.branches, repo.resolve("main")))
    tags = listed("tags", dict(sorted(repo.tags.items())))
    return 200, {"branches": branches, "tags": tags, "converts": [], "pullRequests": []}, {}


def _squash(hub, repo, **_):
    """A tag keeps its commit, and large files stay in storage."""
    head = repo.commit({})
    repo.commits = {c: repo.commits[c] for c in repo.commits if c in (head, *repo.tags.values())}
    return 200, {}, {}


def _large_files(hub, repo, address, query, **_):
    time = "2026-01-01T00:00:00.000Z"
    files = [
        {"fileOid": key, "oid": key[:40], "filename": path, "size": len(data), "pushedAt": time}
        for key, (path, data) in repo.large.items()
    ]
    return _paged(hub, files, address, query)


def _erase(hub, repo, body, **_):
    for key in json.loads(body)["deletions"]["sha"]:
        _, erased = repo.large.pop(key)
        for files in repo.commits.values():
            files |= {path: b"erased" for path in files if files[path] == erased}
    return 200, {}, {}


_API = f"/api/datasets/{_REPO}"
_REVISION = "(?P<revision>[^/]+)"
_WRITES = (_create, _preupload, _batch, _commit, _tag, _delete_tag, _squash, _erase, _xet_token)
_ROUTES = [
    ("POST", "/api/repos/create", _create),
    ("POST", "/api/validate-yaml", _validate),
    ("GET", f"{_API}(?:/revision/{_REVISION})?", _info),
    ("GET", f"{_API}/tree/{_REVISION}(?:/(?P<folder>.*))?", _tree),
    ("POST", f"{_API}/paths-info/{_REVISION}", _paths_info),
    ("POST", f"{_API}/preupload/{_REVISION}", _preupload),
    ("POST", f"{_API}/commit/{_REVISION}", _commit),
    ("POST", f"{_API}/tag/{_REVISION}", _tag),
    ("POST", f"/datasets/{_REPO}\\.git/info/lfs/objects/batch", _batch),
    ("GET", f"{_API}/refs", _refs),
    ("DELETE", f"{_API}/tag/(?P<tag>[^/]+)", _delete_tag),
    ("POST", f"{_API}/super-squash/main", _squash),
    ("GET", f"{_API}/lfs-files", _large_files),
    ("POST", f"{_API}/lfs-files/batch", _erase),
    ("GET", f"{_API}/xet-write-token/{_REVISION}", _xet_token),
    ("POST", "/v1/xorbs/default/(?P<key>\\w+)", _xorb),
    ("POST", "(?:/v1)?/shards", _xet_shard),
    ("PUT", "/objects/(?P<oid>\\w+)", _store),
    ("GET HEAD", f"/datasets/{_REPO}/resolve/{_REVISION}/(?P<path>.+)", _download),
]
