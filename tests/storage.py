"""moto's S3 server on loopback, which can be made to fail."""

import itertools
import logging
import os
import threading

SECRET = "made-up-secret"
ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "made-up-key",
    "AWS_SECRET_ACCESS_KEY": SECRET,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:0",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "HF_HUB_OFFLINE": "1",
}


class Store:
    def __enter__(self):
        import boto3
        from moto.server import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._app, self._numbers, self.bucket = create_backend_app("s3"), itertools.count(), None
        self._server = make_server("127.0.0.1", 0, self._answer, threaded=True)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.endpoint = f"http://127.0.0.1:{self._server.port}"
        self.client = boto3.client("s3", endpoint_url=self.endpoint)
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def new_bucket(self):
        self.bucket = Bucket(self, f"bucket{next(self._numbers)}")
        self.client.create_bucket(Bucket=self.bucket.name)
        return self.bucket

    def _answer(self, request, respond):
        line = f"{request['REQUEST_METHOD']} {request['REQUEST_URI']} {request.get('HTTP_RANGE', '')}"
        self.bucket.requests.append(line)
        self.bucket.signers.add(request.get("HTTP_AUTHORIZATION", "").partition("Credential=")[2].partition("/")[0])
        if status := self.bucket.fails(line):
            respond(f"{status} Failure", [("Content-Length", "0")])
            return []
        return self._app(request, respond)


class Bucket:
    """`fails` may give a status for a request's line."""

    def __init__(self, store, name):
        self.name, self.url, self.endpoint, self.client = name, f"s3://{name}", store.endpoint, store.client
        self.requests, self.signers, self.fails = [], set(), lambda _: None

    def put(self, files):
        for key, content in files.items():
            self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def get(self, prefix):
        listing = self.client.list_objects_v2(Bucket=self.name, Prefix=prefix).get("Contents", [])
        keys = [each["Key"] for each in listing if not each["Key"].endswith("/")]
        return {key: self.client.get_object(Bucket=self.name, Key=key)["Body"].read() for key in keys}
