"""`ServerService`."""

from azul import __version__
from azul.service.access.keys import Caller
from azul.v1.server_service_pb2 import GetInfoRequest, GetInfoResponse


async def get_info(request: GetInfoRequest, caller: Caller) -> GetInfoResponse:
    return GetInfoResponse(version=__version__)
