from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

_BOOLEANS = {*environ.Env.BOOLEAN_TRUE_STRINGS, "false", "off", "n", "no", "0"}
_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false"}


class Environment(environ.Env):
    """Names the variable that cannot be read. A number or a flag that is left empty has its default."""

    def get_value(self, var: str, cast: Any = None, default: Any = environ.Env.NOTSET, **options: Any) -> Any:
        text = self.ENVIRON.get(var, "").strip()
        if not text and cast not in (str, list) and default is not self.NOTSET:
            return default
        try:
            if cast is bool and text.lower() not in _BOOLEANS:
                raise ValueError
            return super().get_value(var, cast, default, **options)
        except ValueError:
            raise ImproperlyConfigured(f"The setting {var} must be {_EXPECTED.get(cast, 'valid JSON')}.") from None


env = Environment()
