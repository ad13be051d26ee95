"""Translating an uploaded file, and handing out the result."""

from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.datastructures import UploadFile

from mtkit.server.answers.uploads import plain_name, translate_upload
from mtkit.server.routes import fields, replies
from mtkit.server.routes.reading import described, read, routes_for, service_of, while_connected
from mtkit.streams import UserError

router = APIRouter(tags=["files"])


@router.post("/translate_file", openapi_extra=described(fields.FileTranslation))
async def translate_file(request: Request) -> replies.TranslatedFile:
    """Translates a document, whose name tells its format. The result can be fetched for a limited time."""
    service = service_of(request)
    try:
        asked, owner = await read(request, fields.FileTranslation)
        if not isinstance(upload := asked.file, UploadFile):
            raise UserError("the parameter file is no file; send it as multipart/form-data, with a file name")
        if (upload.size or 0) > service.settings.max_upload:
            raise HTTPException(413, f"the file has over {service.settings.max_upload:,} bytes, which is the limit")
        name, routes = plain_name(upload.filename or ""), routes_for(service, asked.source, asked.target)
        detects = asked.source == fields.AUTO
        download, warnings = await while_connected(request, service.scheduler.run_file(
            lambda: translate_upload(upload.file.read(), name, routes, detects, owner, service.corrections)))
    finally:
        await request.close()
    token = service.downloads.add(download)
    url = f"{request.base_url}download_file/{token}/{quote(download.name)}"
    return {"translatedFileUrl": url, "warnings": warnings}


@router.get("/download_file/{token}/{name}", response_class=Response)
async def download_file(request: Request, token: str, name: str) -> Response:
    """A translated file. Its address is the only secret, so it needs no key."""
    download = service_of(request).downloads.get(token)
    if download is None or download.name != name:
        raise HTTPException(404, "there is no such file, or it has expired; translate it again")
    return attachment(download.name, download.data)


def attachment(name: str, data: bytes) -> Response:
    """A browser saves it and never shows it, so a page that was uploaded cannot run as ours."""
    escaped = quote(name)
    parameter = f'filename="{name}"' if escaped == name else f"filename*=UTF-8''{escaped}"
    return Response(data, media_type="application/octet-stream",
                    headers={"Content-Disposition": f"attachment; {parameter}"})
