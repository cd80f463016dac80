"""The Compose file and the Kubernetes manifests: a variable that is misspelt or left out there fails in silence."""

import re

import pytest
from streamlit import config

from rnnviz.serving.limits import Limits
from tests.deploy.proxy import PLACEHOLDER, TEMPLATE
from tests.servers import ROOT

DEPLOYMENTS = {
    "compose": ["deploy/compose.yaml"],
    "kubernetes": ["deploy/kubernetes.yaml", "deploy/kustomization.yaml"],
}


def variables(paths):
    return {name for path in paths for name in re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", (ROOT / path).read_text("utf-8"))}


@pytest.mark.parametrize("deployment", DEPLOYMENTS)
def test_nginx_gets_its_variables_and_the_replicas_their_secret_and_sub_path(deployment):
    for_nginx = set(PLACEHOLDER.findall(TEMPLATE.read_text("utf-8"))) - {"NGINX_LOCAL_RESOLVERS"}
    for_nginx.add("NGINX_ENTRYPOINT_LOCAL_RESOLVERS")  # which makes nginx's image set that one
    needed = {*for_nginx, "STREAMLIT_SERVER_COOKIE_SECRET", "STREAMLIT_SERVER_BASE_URL_PATH"}
    assert needed - variables(DEPLOYMENTS[deployment]) == set()


def test_the_app_reads_every_variable_that_it_is_given():
    known = {option.env_var for option in config.get_config_options().values()}
    known |= {f"RNNVIZ_{name.upper()}" for name in Limits.specs()} | {"RNNVIZ_LECTURE"}
    given = variables(["Dockerfile", "docs/deployment.md", *DEPLOYMENTS["compose"], *DEPLOYMENTS["kubernetes"]])
    assert {name for name in given if name.startswith(("STREAMLIT_", "RNNVIZ_"))} - known == set()
