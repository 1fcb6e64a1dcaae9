"""An object store with no local paths, kept in Redis."""

import io

import redis
from django.core.files import File
from django.core.files.storage import Storage


class _Upload(io.BytesIO):
    """As in a real object store, it shows only when it is closed."""

    def __init__(self, finish):
        super().__init__()
        self.finish = finish

    def close(self):
        if not self.closed:
            self.finish(self.getvalue())
        super().close()


class ObjectStore(Storage):
    def __init__(self, url):
        self.objects = redis.from_url(url)

    def _open(self, name, mode="rb"):
        if "w" in mode:
            return File(_Upload(lambda content: self.objects.set(name, content)), name)
        if (content := self.objects.get(name)) is None:
            raise FileNotFoundError(name)
        return File(io.BytesIO(content), name)

    def _save(self, name, content):
        self.objects.set(name, b"".join(content.chunks()))
        return name

    def delete(self, name):
        self.objects.delete(name)

    def exists(self, name):
        return bool(self.objects.exists(name))

    def size(self, name):
        return self.objects.strlen(name)

    def listdir(self, path):
        prefix = f"{path.rstrip('/')}/".lstrip("/")
        below = [key.decode().removeprefix(prefix).partition("/") for key in self.objects.keys(f"{prefix}*")]
        return sorted({name for name, slash, _ in below if slash}), [name for name, slash, _ in below if not slash]
