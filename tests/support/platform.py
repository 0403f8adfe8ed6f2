"""A stand-in for an Agent Stack 0.7 or Kagenti ADK 0.8 platform: its signing key, files and chat history.

    async with Platform() as platform:
        url = await gateway(agentstack={"platform_url": platform.url})
        chat = platform.chat()
        headers = chat.headers(url)     # as the platform's proxy calls an agent
        message = {"contextId": chat.id, "metadata": chat.metadata(), "parts": [chat.upload("a.csv", b"...")], ...}
        chat.history                    # what a reopened chat is drawn from

It spells its names out, and takes none from the gateway, so that a slip there shows.
"""

import time
import uuid
from functools import cache

import jwt
from a2a.types import Message
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa

NAMES = {
    "agentstack": ("https://a2a-extensions.agentstack.beeai.dev/", "agentstack://", "agentstack-server"),
    "adk": ("https://a2a-extensions.adk.kagenti.dev/", "adk://", "adk-server"),
}


@cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


def drawn_by_kagenti(messages):
    """The text and citations that Kagenti ADK 0.8.1 shows: of each message, only the last citation or text."""
    kept = []
    for message in messages:
        citations = (message.get("metadata") or {}).get(NAMES["adk"][0] + "ui/citation/v1", [])
        kept += [*citations, *(part["text"] for part in message["parts"])][-1:]
    return "".join(each for each in kept if isinstance(each, str)), [each for each in kept if isinstance(each, dict)]


class Chat:
    def __init__(self, platform, user):
        self.id = str(uuid.uuid4())
        self.history = []
        self.files = {}
        self._platform = platform
        self._user = user
        self.token = self.sign()

    def sign(self, audience=None, key=None, **changes):
        issuer = self._platform.issuer
        claims = {
            "context_id": self.id,
            "sub": self._user,
            "iss": issuer,
            "aud": [audience, issuer] if audience else [issuer],
            "iat": int(time.time()),
            "exp": int(time.time()) + 1200,
        }
        claims = {name: value for name, value in (claims | changes).items() if value is not None}
        return jwt.encode(claims, key or self._platform.key, "RS256")

    def headers(self, gateway_url):
        return {"Authorization": f"Bearer {self.sign(f'{gateway_url}/a2a')}"}

    def metadata(self):
        return {f"{self._platform.prefix}services/platform_api/v1": {"auth_token": self.token}}

    def upload(self, name, data, media_type="text/csv"):
        self.files[file_id := str(uuid.uuid4())] = data
        return {"kind": "file", "file": {"uri": self._platform.scheme + file_id, "name": name, "mimeType": media_type}}


class Platform:
    def __init__(self, dialect="agentstack"):
        self.prefix, self.scheme, self.issuer = NAMES[dialect]
        self.key = signing_key("first")
        # The method, path and Authorization header of each request.
        self.requests = []
        self.history_status = None
        self._dialect = dialect
        self._chats = {}

    def chat(self, user="user-1"):
        chat = Chat(self, user)
        self._chats[chat.id] = chat
        return chat

    async def __aenter__(self):
        @web.middleware
        async def note(request, handler):
            self.requests.append((request.method, request.path, request.headers.get("Authorization")))
            return await handler(request)

        app = web.Application(middlewares=[note])
        app.router.add_get("/.well-known/jwks", self._keys)
        app.router.add_get("/api/v1/files/{file}/content", self._content)
        app.router.add_get("/api/v1/contexts/{context}/history", self._list_history)
        app.router.add_post("/api/v1/contexts/{context}/history", self._add_history)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def _chat(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        try:
            context_id = jwt.decode(token, self.key.public_key(), ["RS256"], audience=self.issuer)["context_id"]
        except jwt.PyJWTError:
            raise web.HTTPUnauthorized from None
        if context_id != request.match_info.get("context", request.query.get("context_id")):
            raise web.HTTPForbidden
        return self._chats[context_id]

    async def _keys(self, _):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"use": "sig", "alg": "RS256"}]})

    async def _content(self, request):
        data = self._chat(request).files.get(request.match_info["file"])
        return web.Response(status=404) if data is None else web.Response(body=data)

    async def _list_history(self, request):
        if self.history_status:
            return web.Response(status=self.history_status)
        chat = self._chat(request)
        items = [{"id": str(index), "data": data, "context_id": chat.id} for index, data in enumerate(chat.history)]
        if request.query.get("order", "desc") == "desc":
            items.reverse()
        if (limit := int(request.query.get("limit", 40))) > 100:
            raise web.HTTPUnprocessableEntity
        ids = [item["id"] for item in items]
        start = ids.index(request.query["page_token"]) + 1 if "page_token" in request.query else 0
        page, has_more = items[start : start + limit], start + limit < len(items)
        following = page[-1]["id"] if has_more else None
        return web.json_response(
            {"items": page, "total_count": len(items), "has_more": has_more, "next_page_token": following}
        )

    async def _add_history(self, request):
        if self.history_status:
            return web.Response(status=self.history_status)
        chat, data = self._chat(request), await request.json()
        # Agent Stack validates an item. Kagenti ADK keeps any JSON, and its UI reads that as A2A 1.0.
        if self._dialect == "agentstack":
            data = Message.model_validate(data).model_dump(mode="json")
        chat.history.append(data)
        return web.Response(status=201)
