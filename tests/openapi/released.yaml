openapi: 3.1.0
info:
  title: Hookward admin API
  version: 0.2.0
  description: |
    Inspects and operates a Hookward gateway. Every route answers 404 while the Worker secrets
    `ADMIN_TOKEN` and `READ_TOKEN` are unset, except that `EXPECT_TOKEN` and `TENANT_TOKEN` enable their own.
    `READ_TOKEN` opens every GET, and gets 403 elsewhere. protocol.md describes the two WebSocket routes.

    Success is always 200. Times are RFC 3339. A request body is JSON of at most 16 KiB, and an
    unknown parameter or key is refused. Later versions may add fields and values to a response.
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
servers:
  - url: /
security:
  - adminToken: []
  - readToken: []

paths:
  /admin/api/status:
    get:
      operationId: getStatus
      summary: Counts and health of every source and destination
      parameters:
        - name: partial
          in: query
          description: Answer even if some objects do not, and name those in `unreachable`.
          schema: { type: boolean }
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Status" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/doctor:
    post:
      operationId: runDoctor
      summary: Check the gateway from inside
      description: >-
        Makes the checks of `hookward doctor` that need the Worker, which doctor.md describes. It
        stores no event, and changes no count, alert or condition. A failed check is still a 200.
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DoctorRequest" }
      responses:
        "200":
          description: The verdicts.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DoctorReport" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/events:
    get:
      operationId: listEvents
      summary: List events, newest first
      description: >-
        An empty filter is ignored. Keep them the same on every page. With `contains` or a glob, each
        page looks at a bounded number of events, so it may be empty and still have a `nextCursor`.
      parameters:
        - { name: source, in: query, schema: { type: string } }
        - $ref: "#/components/parameters/TenantFilter"
        - name: state
          in: query
          description: "`dead` finds the events that have a dead letter, even where another destination waits."
          schema: { $ref: "#/components/schemas/EventState" }
        - name: type
          in: query
          description: A type, or a glob in which `*` stands for any text and `?` for one character.
          schema: { type: string }
        - { name: subject, in: query, schema: { type: string } }
        - name: eventId
          in: query
          description: The sender's ID for the event, or a delivery ID.
          schema: { type: string }
        - name: since
          in: query
          description: Received at or after this time.
          schema: { $ref: "#/components/schemas/Time" }
        - name: until
          in: query
          description: Received before this time.
          schema: { $ref: "#/components/schemas/Time" }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 50 }
        - $ref: "#/components/parameters/Cursor"
        - name: contains
          in: query
          description: Text that the body's bytes hold, with A to Z in either case.
          schema: { type: string }
        - name: bodies
          in: query
          description: Add each event's `method`, `query` and `headers`, and its body if that is at most 64 KiB. `limit` may then be at most 100.
          schema: { type: boolean }
        - $ref: "#/components/parameters/Mask"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventPage" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/events/{id}:
    get:
      operationId: getEvent
      summary: One event and its latest attempts
      parameters:
        - $ref: "#/components/parameters/EventId"
      responses:
        "200":
          description: The event.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventDetail" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/events/{id}/body:
    get:
      operationId: getEventBody
      summary: An event's body, byte for byte
      parameters:
        - $ref: "#/components/parameters/EventId"
        - $ref: "#/components/parameters/Mask"
      responses:
        "200":
          description: The bytes, always as a download whatever type the sender gave them.
          content:
            application/octet-stream: {}
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "410": { $ref: "#/components/responses/BodyGone" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/events/{id}/replay:
    post:
      operationId: replayEvent
      summary: Deliver one event again
      description: >-
        By default to the destinations that gave up, or to all if none did, as far as today's filters
        let the event pass. A destination that is named gets it whatever its filters say.
      parameters:
        - $ref: "#/components/parameters/EventId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/EventReplayRequest" }
      responses:
        "200":
          description: The deliveries are queued.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventReplay" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "410": { $ref: "#/components/responses/BodyGone" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/replays:
    post:
      operationId: startReplay
      summary: Deliver many events again
      description: The work goes on in batches after the reply, and across restarts.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplayRequest" }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/replays/{id}:
    get:
      operationId: getReplay
      summary: Progress of a bulk replay, or of abandoning a destination
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/events/{id}/discard:
    post:
      operationId: discardEvent
      summary: Give up one event's dead letters for good
      parameters:
        - $ref: "#/components/parameters/EventId"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/EventDiscardRequest" }
      responses:
        "200":
          description: They are no longer dead letters.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventDiscard" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/discards:
    post:
      operationId: startDiscard
      summary: Give up many dead letters for good
      description: It takes a replay's filters, with `state` left out or `dead`. `destination` may be a removed one.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplayRequest" }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/discards/{id}:
    get:
      operationId: getDiscard
      summary: Progress of a bulk discard
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/destinations/{name}/pause:
    post:
      operationId: pauseDestination
      summary: Hold a destination's deliveries
      description: Events are still accepted. Time spent paused does not count toward `give_up_after`.
      parameters:
        - $ref: "#/components/parameters/Destination"
      responses:
        "200": { $ref: "#/components/responses/Pause" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/destinations/{name}/resume:
    post:
      operationId: resumeDestination
      summary: Release a destination's deliveries
      parameters:
        - $ref: "#/components/parameters/Destination"
      responses:
        "200": { $ref: "#/components/responses/Pause" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/destinations/{name}/abandon:
    post:
      operationId: abandonDestination
      summary: Turn a removed destination's waiting deliveries into dead letters
      description: Progress is at `/admin/api/replays/{id}`.
      parameters:
        - $ref: "#/components/parameters/Destination"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/erasures:
    get:
      operationId: listErasures
      summary: The latest 100 receipts, automatic erasures included
      responses:
        "200":
          description: The receipts.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErasureList" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: startErasure
      summary: Erase the body of every event about a subject
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ErasureRequest" }
      responses:
        "200": { $ref: "#/components/responses/Erasure" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/erasures/{id}:
    get:
      operationId: getErasure
      summary: An erasure's progress and receipt
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": { $ref: "#/components/responses/Erasure" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/expectations:
    post:
      operationId: registerExpectation
      summary: Expect a closing event for a subject
      description: Unless one arrives in time, `hookward.event_overdue` is delivered. Registering again moves the deadline.
      security:
        - adminToken: []
        - expectToken: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ExpectationRequest" }
      responses:
        "200":
          description: The expectation is stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Expectation" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/sources/{name}/tenants:
    get:
      operationId: listTenants
      summary: A source's tenants, by name
      security:
        - adminToken: []
        - tenantToken: []
        - readToken: []
      parameters:
        - $ref: "#/components/parameters/Source"
        - name: prefix
          in: query
          description: Only names that start with this, in the same letter case.
          schema: { type: string }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TenantPage" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/sources/{name}/tenants/{tenant}:
    get:
      operationId: getTenant
      summary: One tenant's address, health and refusals
      security:
        - adminToken: []
        - tenantToken: []
        - readToken: []
      parameters:
        - $ref: "#/components/parameters/Source"
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200": { $ref: "#/components/responses/Tenant" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putTenant
      summary: Add a tenant, or replace its secrets
      description: The secrets work as soon as this returns. Those that are left out stop within a minute.
      security:
        - adminToken: []
        - tenantToken: []
      parameters:
        - $ref: "#/components/parameters/Source"
        - $ref: "#/components/parameters/Tenant"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TenantRequest" }
      responses:
        "200": { $ref: "#/components/responses/Tenant" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteTenant
      summary: Delete a tenant, and erase its events if asked
      description: Its address stops working within a minute. The call may be repeated, also to erase later. A name that was never a tenant's is 404.
      security:
        - adminToken: []
        - tenantToken: []
      parameters:
        - $ref: "#/components/parameters/Source"
        - $ref: "#/components/parameters/Tenant"
        - name: erase
          in: query
          description: Erase all its events, and those that still arrive. A tenant that is made again under the name is not affected.
          schema: { type: boolean }
      responses:
        "200":
          description: There is no such tenant now.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TenantDeletion" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/sources/{name}/poll:
    post:
      operationId: pollFeed
      summary: Poll a source's feed now
      parameters:
        - $ref: "#/components/parameters/Source"
      responses:
        "200":
          description: What the poll found.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Poll" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "502": { $ref: "#/components/responses/FeedFailed" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/sources/{name}/quarantine:
    get:
      operationId: listQuarantine
      summary: Rejected requests and why each fails, newest first, 20 a page
      parameters:
        - $ref: "#/components/parameters/Source"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/TenantFilter"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/QuarantinePage" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: clearQuarantine
      summary: Delete every quarantined request
      parameters:
        - $ref: "#/components/parameters/Source"
      responses:
        "200":
          description: How many there were.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/QuarantineCleared" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/api/sources/{name}/quarantine/reverify:
    post:
      operationId: reverifyQuarantine
      summary: Verify quarantined requests again, as of their arrival, and accept those that pass
      parameters:
        - $ref: "#/components/parameters/Source"
      responses:
        "200":
          description: The outcome.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Reverification" }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/BodyTooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /admin/metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: Prometheus text format, version 0.0.4.
          content:
            text/plain:
              schema: { type: string }
        "400": { $ref: "#/components/responses/InvalidRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

components:
  securitySchemes:
    adminToken:
      type: http
      scheme: bearer
      description: The Worker secret `ADMIN_TOKEN`, of 32 characters or more.
    readToken:
      type: http
      scheme: bearer
      description: The Worker secret `READ_TOKEN`, good for GET alone.
    expectToken:
      type: http
      scheme: bearer
      description: The Worker secret `EXPECT_TOKEN`, good for registering expectations alone.
    tenantToken:
      type: http
      scheme: bearer
      description: The Worker secret `TENANT_TOKEN`, good for the tenant routes alone.

  parameters:
    EventId:
      name: id
      in: path
      required: true
      description: The delivery ID that the sender was given, `<source>_<32 hex>`, or a new one from a replay.
      schema: { type: string }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat of a request under the same key gives the same job, or the same new ID.
      schema: { type: string }
    Mask:
      name: hookward-mask
      in: header
      description: >-
        Keeps a sender's credential out of the reply, whichever token is used. A list masks it in each
        body. Where a source's bodies hold one, the body route and a search with `contains` answer 403.
      schema: { type: string, enum: [credentials] }
    JobId: { name: id, in: path, required: true, schema: { type: string } }
    Destination: { name: name, in: path, required: true, schema: { type: string } }
    Source: { name: name, in: path, required: true, schema: { type: string } }
    Tenant:
      name: tenant
      in: path
      required: true
      schema: { $ref: "#/components/schemas/TenantName" }
    TenantFilter:
      name: tenant
      in: query
      description: Only this tenant's, in the same letter case.
      schema: { type: string }
    Cursor:
      name: cursor
      in: query
      description: The previous page's `nextCursor`.
      schema: { type: string }

  responses:
    Job:
      description: The job as it stands.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Job" }
    Erasure:
      description: The erasure as it stands. Once `done`, this is its receipt.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Erasure" }
    Tenant:
      description: The tenant, without its secrets' values.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Tenant" }
    Pause:
      description: Whether the destination is now paused.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Pause" }
    InvalidRequest:
      description: A parameter or key is unknown or malformed.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [invalid_request] } } }
    Unauthorized:
      description: The token is missing, wrong, or not good for this route.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [unauthorized] } } }
    Forbidden:
      description: The read token was used to change something, or bodies that hold a credential were asked for with that token or with `hookward-mask`.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [forbidden] } } }
    NotFound:
      description: There is no such thing, or the admin API is off.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [not_found, unknown_source, unknown_destination, unknown_tenant] } } }
    Conflict:
      description: The event has nowhere to go or no dead letter, the destination is still configured, the source has no feed, takes no tenants or has 100,000 of them, or the `Idempotency-Key` was used for another request.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [no_destination, destination_configured, no_feed, no_dead_letter, idempotency_conflict, no_tenants, too_many_tenants] } } }
    BodyGone:
      description: The body has been purged or erased.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [body_gone] } } }
    BodyTooLarge:
      description: The request's body is over 16 KiB.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [body_too_large] } } }
    FeedFailed:
      description: The feed could not be read, for the reason in `code`.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [feed_failed] } } }
    Unavailable:
      description: The configuration is broken, `TENANT_KEY` is missing or wrong, or an object did not answer. No partial answer is given.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/ApiError"
              - { type: object, properties: { error: { enum: [invalid_config, unavailable, invalid_secret] } } }

  schemas:
    Time: { type: string, format: date-time }
    TimeOrNull: { type: [string, "null"], format: date-time }
    Count: { type: integer, minimum: 0 }

    ApiError:
      type: object
      required: [error, message, requestId]
      properties:
        error:
          type: string
          enum:
            - invalid_request
            - unauthorized
            - not_found
            - unknown_source
            - unknown_destination
            - method_not_allowed
            - no_destination
            - destination_configured
            - no_feed
            - body_gone
            - body_too_large
            - feed_failed
            - invalid_config
            - unavailable
            - no_dead_letter
            - forbidden
            - idempotency_conflict
            - unknown_tenant
            - no_tenants
            - too_many_tenants
            - invalid_secret
        message: { type: string }
        requestId: { type: string }
        code: { $ref: "#/components/schemas/FeedErrorCode" }
        unreachable:
          description: The objects that did not answer, such as `shard/probb/3`.
          type: array
          items: { type: string }
      additionalProperties: false

    Status:
      type: object
      required: [now, problems, warnings, alerts, sources, destinations, unreachable]
      properties:
        unreachable:
          description: With `partial`, the objects that the counts leave out.
          type: array
          items: { type: string }
        now: { $ref: "#/components/schemas/Time" }
        problems:
          description: What makes `/healthz` answer 503.
          type: array
          items: { $ref: "#/components/schemas/Problem" }
        warnings:
          type: array
          items: { $ref: "#/components/schemas/Warning" }
        alerts:
          description: Those whose conditions hold now.
          type: array
          items: { $ref: "#/components/schemas/Alert" }
        sources:
          type: object
          additionalProperties: { $ref: "#/components/schemas/SourceStatus" }
        destinations:
          type: object
          additionalProperties: { $ref: "#/components/schemas/DestinationStatus" }
      additionalProperties: false

    Problem:
      type: object
      required: [key, code, message]
      properties:
        key: { type: string, examples: [SOURCES.probb.tolerance] }
        code: { type: string, enum: [invalid_config, invalid_secret] }
        message: { type: string }
      additionalProperties: false

    Warning:
      type: object
      required: [kind, name, message]
      properties:
        kind:
          type: string
          enum:
            - shards_ignored
            - keying_changed
            - source_removed
            - destination_removed
            - secret_ambiguous
            - configuration
            - ordered_ignored
            - feed_api_version
            - feed_gap
        name:
          description: The source, destination or configuration key concerned.
          type: string
        message: { type: string }
      additionalProperties: false

    Alert:
      type: object
      required: [id, message, since]
      properties:
        id: { type: string, examples: [backlog/probb] }
        message: { type: string }
        since: { $ref: "#/components/schemas/Time" }
      additionalProperties: false

    SourceStatus:
      description: Counts are lifetime totals. Always, accepted = pending + delivered + dead + filtered + erased.
      type: object
      required:
        - configured
        - health
        - accepting
        - paths
        - rejected
        - proxied
        - quarantineDropped
        - provider
        - bodySigned
        - mode
        - shards
        - ordered
        - accepted
        - duplicates
        - pending
        - delivered
        - dead
        - filtered
        - erased
        - deadLetters
        - oldestPendingAt
        - lastAcceptedAt
        - secrets
        - destinations
        - notices
        - feed
        - quarantined
        - traffic
        - tenants
      properties:
        configured: { type: boolean }
        health:
          type: object
          required: [state, reason]
          properties:
            state: { type: string, enum: [ok, idle, rejecting, misconfigured] }
            reason:
              description: Whole sentences, for the operator.
              type: string
          additionalProperties: false
        accepting:
          description: False while its configuration makes it answer every event with 503.
          type: boolean
        paths:
          description: Where it answers, its own `path` first. A tenant's address adds `/<tenant>`.
          type: array
          items: { type: string }
        rejected:
          description: Refusals of the last 24 hours by code, the gateway's own 503s included. One shows within about 15 s.
          type: object
          additionalProperties:
            type: object
            required: [count, lastAt]
            properties:
              count: { $ref: "#/components/schemas/Count" }
              lastAt: { $ref: "#/components/schemas/Time" }
            additionalProperties: false
        proxied:
          description: In proxy mode, the requests of the last 24 hours that the origin answered below 400, and the others.
          type: [object, "null"]
          required: [taken, failed]
          properties:
            taken: { $ref: "#/components/schemas/Count" }
            failed: { $ref: "#/components/schemas/Count" }
          additionalProperties: false
        tenants:
          description: Null unless it has `tenants = true`.
          type: [object, "null"]
          required: [count, onOldKey, rejecting]
          properties:
            count: { $ref: "#/components/schemas/Count" }
            onOldKey:
              description: Those whose secrets are not yet encrypted under the present `TENANT_KEY`.
              $ref: "#/components/schemas/Count"
            rejecting:
              description: The names of up to 20 that are rejecting.
              type: array
              items: { $ref: "#/components/schemas/TenantName" }
          additionalProperties: false
        quarantineDropped: { $ref: "#/components/schemas/Dropped" }
        provider: { type: [string, "null"] }
        bodySigned:
          description: False if a request proves only who sent it, as a token or a password does.
          type: boolean
        mode: { type: string, enum: [queue, proxy] }
        shards: { type: [integer, "null"], minimum: 1 }
        ordered: { type: boolean }
        accepted: { $ref: "#/components/schemas/Count" }
        duplicates: { $ref: "#/components/schemas/Count" }
        pending: { $ref: "#/components/schemas/Count" }
        delivered: { $ref: "#/components/schemas/Count" }
        dead: { $ref: "#/components/schemas/Count" }
        filtered: { $ref: "#/components/schemas/Count" }
        erased: { $ref: "#/components/schemas/Count" }
        deadLetters:
          description: Dead deliveries that are still stored, and neither discarded nor superseded.
          $ref: "#/components/schemas/Count"
        oldestPendingAt: { $ref: "#/components/schemas/TimeOrNull" }
        lastAcceptedAt: { $ref: "#/components/schemas/TimeOrNull" }
        secrets:
          description: By the name of the Worker secret.
          type: object
          additionalProperties: { $ref: "#/components/schemas/SecretStatus" }
        destinations:
          type: object
          additionalProperties: { $ref: "#/components/schemas/DeliveryCounts" }
        notices:
          description: Hookward's own notices, by type.
          type: object
          additionalProperties: { $ref: "#/components/schemas/NoticeStatus" }
        feed:
          oneOf:
            - $ref: "#/components/schemas/FeedStatus"
            - type: "null"
        quarantined:
          description: Null where the source has no quarantine.
          type: [integer, "null"]
          minimum: 0
        traffic:
          description: Quarter hours of the last day, oldest first, with empty ones left out.
          type: array
          items: { $ref: "#/components/schemas/Traffic" }
      additionalProperties: false

    Dropped:
      description: Requests that the quarantine could not keep. The count ends when it is cleared, or a week after the last.
      type: integer
      minimum: 0

    SecretStatus:
      type: object
      required: [usable, lastMatchedAt]
      properties:
        usable: { type: boolean }
        lastMatchedAt: { $ref: "#/components/schemas/TimeOrNull" }
      additionalProperties: false

    DeliveryCounts:
      type: object
      required: [pending, delivered, dead]
      properties:
        pending: { $ref: "#/components/schemas/Count" }
        delivered: { $ref: "#/components/schemas/Count" }
        dead: { $ref: "#/components/schemas/Count" }
      additionalProperties: false

    NoticeStatus:
      type: object
      required: [count, lastAt]
      properties:
        count: { $ref: "#/components/schemas/Count" }
        lastAt: { $ref: "#/components/schemas/Time" }
      additionalProperties: false

    FeedStatus:
      type: object
      required: [lastPollAt, lastSuccessAt, nextPollAt, error, recovered]
      properties:
        recovered:
          description: Events that the feed has brought, or has had sent again.
          $ref: "#/components/schemas/Count"
        lastPollAt: { $ref: "#/components/schemas/TimeOrNull" }
        lastSuccessAt: { $ref: "#/components/schemas/TimeOrNull" }
        nextPollAt: { $ref: "#/components/schemas/TimeOrNull" }
        error:
          type: [object, "null"]
          required: [code, message]
          properties:
            code: { $ref: "#/components/schemas/FeedErrorCode" }
            message: { type: string }
          additionalProperties: false
      additionalProperties: false

    FeedErrorCode:
      type: string
      enum:
        - unauthorized
        - rate_limited
        - unavailable
        - unexpected_status
        - unexpected_page
        - invalid_secret
        - storage

    Traffic:
      type: object
      required: [at, accepted, delivered, failed, rejected]
      properties:
        rejected: { $ref: "#/components/schemas/Count" }
        at: { $ref: "#/components/schemas/Time" }
        accepted: { $ref: "#/components/schemas/Count" }
        delivered:
          description: Events whose last delivery was taken.
          $ref: "#/components/schemas/Count"
        failed:
          description: Failed attempts.
          $ref: "#/components/schemas/Count"
      additionalProperties: false

    DestinationStatus:
      type: object
      required:
        - configured
        - health
        - connections
        - retrying
        - paused
        - pausedAt
        - maxInFlight
        - rate
        - pending
        - delivered
        - dead
        - deadLetters
        - breaker
        - paced
        - lastSuccessAt
        - lastFailure
      properties:
        configured: { type: boolean }
        health:
          type: object
          required: [state, reason]
          properties:
            state: { type: string, enum: [ok, idle, failing, behind, paused, disconnected, misconfigured] }
            reason:
              description: Whole sentences, for the operator.
              type: string
          additionalProperties: false
        connections:
          description: Null unless it has a `connect_token`.
          type: [integer, "null"]
          minimum: 0
        retrying:
          description: Those of the pending deliveries that have failed.
          $ref: "#/components/schemas/Count"
        paused: { type: boolean }
        pausedAt: { $ref: "#/components/schemas/TimeOrNull" }
        maxInFlight: { type: [integer, "null"], minimum: 1 }
        pending: { $ref: "#/components/schemas/Count" }
        delivered: { $ref: "#/components/schemas/Count" }
        dead: { $ref: "#/components/schemas/Count" }
        deadLetters: { $ref: "#/components/schemas/Count" }
        rate: { type: [string, "null"], examples: [5/s] }
        paced:
          description: Whether it has answered 429, and deliveries wait for that.
          type: boolean
        breaker: { type: string, enum: [closed, open, recovering] }
        lastSuccessAt: { $ref: "#/components/schemas/TimeOrNull" }
        lastFailure:
          type: [object, "null"]
          required: [at, status, outcome]
          properties:
            at: { $ref: "#/components/schemas/Time" }
            status: { $ref: "#/components/schemas/HttpStatus" }
            outcome: { $ref: "#/components/schemas/Outcome" }
          additionalProperties: false
      additionalProperties: false

    EventState:
      description: "`erased`, `filtered`, else `pending` if any destination waits, else `dead` if any gave up, else `delivered`."
      type: string
      enum: [pending, delivered, dead, filtered, erased]

    EventPage:
      type: object
      required: [events, nextCursor]
      properties:
        events:
          type: array
          items:
            $ref: "#/components/schemas/Event"
            unevaluatedProperties: false
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
      additionalProperties: false

    NextCursor:
      description: Null on the last page.
      type: [string, "null"]

    Event:
      type: object
      required:
        - id
        - source
        - tenant
        - eventId
        - type
        - subject
        - state
        - via
        - tombstone
        - unusable
        - receivedAt
        - size
        - contentType
        - hasBody
        - deliveries
        - exclusions
      properties:
        id: { $ref: "#/components/schemas/DeliveryId" }
        source: { type: string }
        tenant: { $ref: "#/components/schemas/TenantOrNull" }
        eventId:
          description: The sender's ID for the event.
          type: [string, "null"]
        type: { type: [string, "null"] }
        subject: { type: [string, "null"] }
        state: { $ref: "#/components/schemas/EventState" }
        via: { type: string, enum: [webhook, feed, gateway] }
        tombstone: { type: boolean }
        unusable:
          description: A feed item that is no event. A bulk replay leaves it out.
          type: boolean
        method:
          description: This, `query` and `headers` are what is stored for the origin. A list has them only with `bodies`.
          type: string
          enum: [GET, POST]
        query: { type: [string, "null"] }
        headers:
          type: object
          additionalProperties: { type: string }
        bodyBase64: { type: string }
        receivedAt: { $ref: "#/components/schemas/Time" }
        size:
          description: Of the body, in bytes.
          $ref: "#/components/schemas/Count"
        contentType: { type: [string, "null"] }
        hasBody: { type: boolean }
        deliveries:
          type: array
          items: { $ref: "#/components/schemas/Delivery" }
        exclusions:
          description: The destinations whose filters left it out when it arrived.
          type: array
          items: { $ref: "#/components/schemas/Exclusion" }

    Exclusion:
      type: object
      required: [destination, filter, condition]
      properties:
        destination: { type: string }
        filter:
          description: The destination's key. With `signing`, its receiver would not understand a notice or a tombstone.
          type: string
          enum: [types, except_types, when, signing]
        condition:
          description: With `when`, the entry that did not hold.
          type: [string, "null"]
      additionalProperties: false

    EventDetail:
      allOf:
        - $ref: "#/components/schemas/Event"
        - type: object
          required: [attempts]
          properties:
            attempts:
              description: The last 10 of each delivery, oldest first.
              type: array
              items: { $ref: "#/components/schemas/Attempt" }
      unevaluatedProperties: false

    DeliveryId: { type: string, pattern: "^[a-z0-9-]{1,32}_[0-9a-f]{32}$" }

    Delivery:
      type: object
      required: [destination, state, deliveryId, attemptCount, nextAttemptAt, waitsFor, lastAttempt]
      properties:
        destination: { type: string }
        state: { type: string, enum: [pending, delivered, dead, erased, discarded, superseded] }
        waitsFor:
          description: What holds it back besides time.
          type: [string, "null"]
          enum: [secret, earlier_event, null]
        deliveryId:
          description: What the origin sees. It is the event's `id` until a replay with `newId`.
          $ref: "#/components/schemas/DeliveryId"
        attemptCount: { $ref: "#/components/schemas/Count" }
        nextAttemptAt: { $ref: "#/components/schemas/TimeOrNull" }
        lastAttempt:
          oneOf:
            - $ref: "#/components/schemas/Attempt"
            - type: "null"
      additionalProperties: false

    Attempt:
      type: object
      required: [destination, number, at, durationMs, status, outcome, cause]
      properties:
        cause:
          description: Why a connection failed, or what one of Cloudflare's own statuses means.
          type: [string, "null"]
        response:
          description: In an event's detail, the start of a failed attempt's reply, with our secrets and signatures masked.
          type: string
        destination: { type: string }
        number: { type: integer, minimum: 1 }
        at: { $ref: "#/components/schemas/Time" }
        durationMs: { $ref: "#/components/schemas/Count" }
        status: { $ref: "#/components/schemas/HttpStatus" }
        outcome: { $ref: "#/components/schemas/Outcome" }
      additionalProperties: false

    HttpStatus:
      description: The origin's status, or null if it gave none.
      type: [integer, "null"]

    Outcome:
      type: string
      enum: [delivered, redirect, http_error, timeout, network_error, interrupted, internal_error]

    EventReplayRequest:
      type: object
      properties:
        destination: { type: string }
        newId: { $ref: "#/components/schemas/NewId" }
      additionalProperties: false

    EventDiscardRequest:
      type: object
      properties:
        destination: { type: string }
      additionalProperties: false

    EventDiscard:
      type: object
      required: [id, destinations]
      properties:
        id: { $ref: "#/components/schemas/DeliveryId" }
        destinations:
          type: array
          items: { type: string }
      additionalProperties: false

    NewId:
      description: Deliver under a new ID, to get past the origin's own dedupe.
      type: boolean

    DryRun:
      description: Count the events and change nothing.
      type: boolean

    EventReplay:
      type: object
      required: [id, deliveryId, destinations]
      properties:
        id: { $ref: "#/components/schemas/DeliveryId" }
        deliveryId: { $ref: "#/components/schemas/DeliveryId" }
        destinations:
          type: array
          items: { type: string }
      additionalProperties: false

    ReplayRequest:
      type: object
      properties:
        source: { type: string }
        tenant: { type: string }
        state:
          description: "`dead` if left out. With `destination`, it is matched against that delivery where the event has one."
          type: string
          enum: [pending, delivered, dead, filtered, any]
        destination: { type: string }
        includeUnrouted:
          description: With `destination` and no `source`, also send the events of sources that do not send there.
          type: boolean
        type: { type: string }
        subject: { type: string }
        eventId: { type: string }
        contains: { type: string }
        since: { $ref: "#/components/schemas/Time" }
        until:
          description: A time of arrival. The one that a dry run gave, unchanged, also leaves out what has entered `state` since.
          $ref: "#/components/schemas/Time"
        newId: { $ref: "#/components/schemas/NewId" }
        dryRun: { $ref: "#/components/schemas/DryRun" }
      additionalProperties: false

    Progress:
      description: Jobs are kept for 90 days.
      type: object
      required: [id, count, processed, done, dryRun, createdAt, finishedAt]
      properties:
        id:
          description: Null on a dry run.
          type: [string, "null"]
        count:
          description: Events matched; once done, events handled.
          $ref: "#/components/schemas/Count"
        processed: { $ref: "#/components/schemas/Count" }
        done: { type: boolean }
        dryRun: { type: boolean }
        createdAt: { $ref: "#/components/schemas/Time" }
        finishedAt: { $ref: "#/components/schemas/TimeOrNull" }
        until:
          description: On a dry run of a replay or a discard. Pass it back to act on just what was counted.
          $ref: "#/components/schemas/Time"
        deliveries:
          description: Of a replay or a discard, as are the next two.
          $ref: "#/components/schemas/Count"
        unrouted:
          description: Those of the events that go to a destination which their source does not send to.
          $ref: "#/components/schemas/Count"
        leftOut:
          description: Events that match and are not replayed, by the reason.
          type: object
          required: [bodyGone, unusable, unrouted, noDestination]
          properties:
            bodyGone: { $ref: "#/components/schemas/Count" }
            unusable: { $ref: "#/components/schemas/Count" }
            unrouted: { $ref: "#/components/schemas/Count" }
            noDestination: { $ref: "#/components/schemas/Count" }
          additionalProperties: false

    Job:
      $ref: "#/components/schemas/Progress"
      unevaluatedProperties: false

    Pause:
      type: object
      required: [name, paused]
      properties:
        name: { type: string }
        paused: { type: boolean }
      additionalProperties: false

    ErasureRequest:
      type: object
      required: [source, subject]
      properties:
        source: { type: string }
        tenant: { $ref: "#/components/schemas/SubjectsTenant" }
        subject: { type: string }
        suppress:
          description: Also erase the subject's later events, for the dedupe window.
          type: boolean
        dryRun: { $ref: "#/components/schemas/DryRun" }
      additionalProperties: false

    Erasure:
      allOf:
        - $ref: "#/components/schemas/Progress"
        - type: object
          required: [source, tenant, subject, suppress, quarantined]
          properties:
            source: { type: string }
            tenant: { $ref: "#/components/schemas/TenantOrNull" }
            subject:
              description: Empty if the erasure takes all of a tenant's events.
              type: string
            suppress: { type: boolean }
            quarantined:
              description: Quarantined requests about the subject.
              $ref: "#/components/schemas/Count"
      unevaluatedProperties: false

    ErasureList:
      type: object
      required: [erasures]
      properties:
        erasures:
          type: array
          items: { $ref: "#/components/schemas/Erasure" }
      additionalProperties: false

    ExpectationRequest:
      type: object
      required: [source, subject, within]
      properties:
        source: { type: string }
        tenant: { $ref: "#/components/schemas/SubjectsTenant" }
        subject: { type: string }
        within:
          description: A duration, at most the source's dedupe window.
          type: string
          examples: [10m]
        since:
          description: Only a closing event that arrives from this time on counts.
          $ref: "#/components/schemas/Time"
      additionalProperties: false

    Expectation:
      type: object
      required: [source, tenant, subject, dueAt]
      properties:
        source: { type: string }
        tenant: { $ref: "#/components/schemas/TenantOrNull" }
        subject: { type: string }
        dueAt: { $ref: "#/components/schemas/Time" }
      additionalProperties: false

    TenantName:
      description: Letter case counts.
      type: string
      pattern: "^[A-Za-z0-9_-]{1,64}$"

    TenantOrNull:
      description: Null where the source has no tenants.
      type: [string, "null"]

    SubjectsTenant:
      description: Whose subject it is. A source with tenants requires it, and any other refuses it.
      type: string

    TenantRequest:
      type: object
      required: [secrets]
      properties:
        secrets:
          description: All that the tenant is to have. White space around a value is dropped.
          type: array
          minItems: 1
          maxItems: 4
          items: { type: string }
        force:
          description: Store them although `TENANT_KEY` does not open the stored secrets. It is for a key that is lost for good.
          type: boolean
      additionalProperties: false

    Tenant:
      type: object
      required: [tenant, url, createdAt, updatedAt, health, secrets, rejected]
      properties:
        tenant: { $ref: "#/components/schemas/TenantName" }
        url:
          description: Where its sender is to post.
          type: string
        createdAt: { $ref: "#/components/schemas/Time" }
        updatedAt: { $ref: "#/components/schemas/Time" }
        health:
          type: object
          required: [state, reason]
          properties:
            state: { type: string, enum: [ok, idle, rejecting, misconfigured] }
            reason:
              description: Whole sentences, for the operator.
              type: string
          additionalProperties: false
        secrets:
          type: array
          items: { $ref: "#/components/schemas/TenantSecret" }
        rejected:
          description: >-
            Refusals by code. One shows within about 15 s, and a code is forgotten a day after it was
            last given. They are kept for the 500 tenants that had them last.
          type: object
          additionalProperties:
            type: object
            required: [count, lastAt]
            properties:
              count: { $ref: "#/components/schemas/Count" }
              lastAt: { $ref: "#/components/schemas/Time" }
            additionalProperties: false
      additionalProperties: false

    TenantSecret:
      type: object
      required: [id, addedAt, lastMatchedAt]
      properties:
        id:
          description: It stays the same when the value is put again.
          type: string
        addedAt: { $ref: "#/components/schemas/Time" }
        lastMatchedAt:
          description: Exact to a minute. A match shows within about 15 s.
          $ref: "#/components/schemas/TimeOrNull"
      additionalProperties: false

    TenantPage:
      type: object
      required: [tenants, nextCursor]
      properties:
        tenants:
          type: array
          items: { $ref: "#/components/schemas/Tenant" }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
      additionalProperties: false

    TenantDeletion:
      type: object
      required: [tenant, erasure]
      properties:
        tenant: { $ref: "#/components/schemas/TenantName" }
        erasure:
          description: With `erase`. Its progress is at `/admin/api/erasures/{id}`.
          oneOf:
            - $ref: "#/components/schemas/Erasure"
            - type: "null"
      additionalProperties: false

    DoctorRequest:
      type: object
      properties:
        version:
          description: The caller's version, to compare with the Worker's.
          type: string
      additionalProperties: false

    DoctorReport:
      type: object
      required: [version, checks]
      properties:
        version: { type: string, description: The Worker's version. }
        checks:
          type: array
          items: { $ref: "#/components/schemas/DoctorCheck" }
      additionalProperties: false

    DoctorCheck:
      type: object
      required: [check, subject, level, code, message, fix]
      properties:
        check:
          description: "`version`, `configuration`, `secrets`, `cron`, `commits` or `destination`."
          type: string
        subject:
          description: The key, object or destination that the verdict is about.
          type: [string, "null"]
        level: { type: string, enum: [ok, warning, failed] }
        code: { type: string, description: "`ok`, or one of those in doctor.md." }
        message: { type: string }
        fix:
          description: What to do, unless the level is `ok`.
          type: [string, "null"]
      additionalProperties: false

    Poll:
      type: object
      required: [pages, accepted, duplicates, skipped, unusable, done]
      properties:
        pages: { $ref: "#/components/schemas/Count" }
        accepted: { $ref: "#/components/schemas/Count" }
        duplicates: { $ref: "#/components/schemas/Count" }
        skipped: { $ref: "#/components/schemas/Count" }
        unusable: { $ref: "#/components/schemas/Count" }
        requested:
          description: Redeliveries that the sender was asked for.
          $ref: "#/components/schemas/Count"
        done:
          description: Whether the feed was read to its end.
          type: boolean
      additionalProperties: false

    QuarantinePage:
      type: object
      required: [requests, nextCursor, dropped]
      properties:
        dropped: { $ref: "#/components/schemas/Dropped" }
        requests:
          type: array
          items: { $ref: "#/components/schemas/QuarantinedRequest" }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
      additionalProperties: false

    QuarantinedRequest:
      type: object
      required: [id, receivedAt, size, code, passes, diagnosis]
      properties:
        tenant: { $ref: "#/components/schemas/TenantOrNull" }
        claimed:
          description: What the request says of itself. Nothing has verified it.
          type: object
          required: [eventId, type]
          properties:
            eventId: { type: [string, "null"] }
            type: { type: [string, "null"] }
          additionalProperties: false
        id: { type: string }
        receivedAt: { $ref: "#/components/schemas/Time" }
        size: { $ref: "#/components/schemas/Count" }
        code:
          description: The error that the sender was given.
          type: string
        offeredSecret:
          description: >-
            What a handshake said the signing secret would be. Anyone can send one, so it never
            replaces a secret by itself.
          type: string
        passes:
          description: Whether it verifies under today's configuration.
          type: boolean
        diagnosis:
          type: object
          required: [cause, message]
          properties:
            cause: { type: string }
            message: { type: string }
          additionalProperties: false
      additionalProperties: false

    Reverification:
      type: object
      required: [accepted, duplicates, remaining, dropped]
      properties:
        dropped: { $ref: "#/components/schemas/Dropped" }
        accepted: { $ref: "#/components/schemas/Count" }
        duplicates: { $ref: "#/components/schemas/Count" }
        remaining: { $ref: "#/components/schemas/Count" }
      additionalProperties: false

    QuarantineCleared:
      type: object
      required: [deleted]
      properties:
        deleted: { $ref: "#/components/schemas/Count" }
      additionalProperties: false
