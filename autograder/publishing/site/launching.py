"""Links that open a published notebook where it can run."""

from urllib.parse import parse_qsl, quote, urlencode, urlsplit

_COLAB = "https://colab.research.google.com/github"


def hub_link(kit_address: str, kit_path: str) -> str:
    """`kit_address` opens the kit's folder in JupyterLab, directly or through nbgitpuller."""
    parts = urlsplit(kit_address)
    query = dict(parse_qsl(parts.query))
    for key in query:
        if key.lower() == "urlpath":
            query[key] = f"{query[key].rstrip('/')}/{kit_path}"
            return parts._replace(query=urlencode(query)).geturl()
    return parts._replace(path=f"{parts.path.rstrip('/')}/{quote(kit_path)}").geturl()


def colab_link(github_address: str, site_path: str) -> str:
    """`github_address` is the repository, or the folder of one, that holds the site."""
    owner, repository, *rest = urlsplit(github_address).path.strip("/").split("/")
    folder = "/".join(rest[1:]) or "main"  # after `tree`
    return f"{_COLAB}/{owner}/{repository.removesuffix('.git')}/blob/{folder}/{quote(site_path)}"
