"""Which hosts are sure to be this machine, and which certificates are refused."""

import pytest

from upcard_server.errors import InputError
from upcard_server.network import checked_tls, is_loopback


@pytest.mark.parametrize("host", ["127.0.0.1", "127.9.9.9", "::1", "[::1]", "LocalHost"])
def test_loopback_addresses_and_localhost_stay_on_the_machine(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["", "0.0.0.0", "cards.localhost", "localhost.example"])
def test_a_name_that_the_network_might_resolve_is_not_loopback(host):
    assert not is_loopback(host)


def test_a_certificate_needs_its_key_and_both_must_be_readable(tmp_path):
    assert checked_tls(None, None) is None
    with pytest.raises(InputError, match="go together"):
        checked_tls(tmp_path / "cert.pem", None)
    with pytest.raises(InputError, match="No such file"):
        checked_tls(tmp_path / "cert.pem", tmp_path / "key.pem")
