// Written by generate.js. Don't edit it.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** AttemptRecord */
        AttemptRecord: {
            /** Attempt Id */
            attempt_id: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** User */
            user: string;
            /** Profile */
            profile: string;
            /**
             * Decision
             * @enum {string}
             */
            decision: "accept" | "reject" | "retry" | "enrolling";
            /** Reason */
            reason: ("mismatch" | "replay" | "locked" | "disabled" | "takeover" | "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated") | null;
            /** Detail */
            detail: string | null;
            /** Score */
            score: number | null;
            /**
             * Scored On
             * @description For a new device: the other profile that gave the score.
             */
            scored_on: string | null;
            /** Threshold */
            threshold: number;
            /** Calibrated */
            calibrated: boolean;
            /** Template Version */
            template_version: number | null;
            /** Reference */
            reference: string | null;
            /** Confirmed At */
            confirmed_at: string | null;
        };
        /** AuditRecord */
        AuditRecord: {
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Actor
             * @description A key's id, `environment` for OWNHAND_ADMIN_KEY, `command line`, `retention` or `service`.
             */
            actor: string;
            /** Action */
            action: string;
            /** Collection */
            collection: string | null;
            /**
             * User
             * @description Null once the user is erased.
             */
            user: string | null;
            /** Detail */
            detail: string | null;
        };
        /** CheckRecord */
        CheckRecord: {
            /** Id */
            id: string;
            /**
             * Purpose
             * @enum {string}
             */
            purpose: "verify" | "enrol";
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Return Url */
            return_url: string;
            /** Email */
            email: string | null;
        };
        /** CheckRequest */
        CheckRequest: {
            /**
             * Return Url
             * @description HTTPS, or HTTP on loopback. The browser comes back to it with `code` added.
             * @example https://example.com/login/checked
             */
            return_url: string;
            /**
             * Purpose
             * @description `enrol` learns from whoever opens the link. By default `"verify"`.
             * @enum {string}
             */
            purpose?: "verify" | "enrol";
            /** Profile */
            profile?: string | null;
        };
        /**
         * CheckStatus
         * @description The fields from `decision` on come only with the right `code`. Those after `attempt_id` are as for `auto`.
         */
        CheckStatus: {
            /** Id */
            id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "pending" | "done" | "expired";
            /**
             * Purpose
             * @enum {string}
             */
            purpose: "verify" | "enrol";
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
            /**
             * Decision
             * @enum {string}
             */
            decision?: "accept" | "reject" | "retry" | "enrolling" | "skipped" | "enrolled";
            /**
             * Attempt Id
             * @description Null if no sample was judged.
             */
            attempt_id?: string | null;
            /** Reason */
            reason?: ("mismatch" | "replay" | "locked" | "disabled" | "takeover" | "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated") | null;
            /** Retryable */
            retryable?: boolean;
            /** Score */
            score?: number | null;
            /** Threshold */
            threshold?: number;
            /** Calibrated */
            calibrated?: boolean;
            /** Template Version */
            template_version?: number | null;
            /** Detail */
            detail?: string;
            /** Retry After */
            retry_after?: number;
            /** Samples Needed */
            samples_needed?: number;
        };
        /** ClientRecord */
        ClientRecord: {
            /** Client Id */
            client_id: string;
            /** Name */
            name: string;
            /** Collection */
            collection: string;
            /** Redirect Uris */
            redirect_uris: string[];
            /** Allow Login Hint */
            allow_login_hint: boolean;
            /** Jwks */
            jwks: {
                [key: string]: unknown;
            } | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Revoked At */
            revoked_at: string | null;
        };
        /** ClientRequest */
        ClientRequest: {
            /**
             * Name
             * @description To know it by. By default `""`.
             */
            name?: string;
            /**
             * Collection
             * @description Whose users it can have checked.
             */
            collection: string;
            /**
             * Redirect Uris
             * @description HTTPS, or HTTP on loopback. A request must name one exactly.
             */
            redirect_uris: string[];
            /**
             * Allow Login Hint
             * @description Take a plain `login_hint`, which anyone can write, as the user's id and address. By default `false`.
             */
            allow_login_hint?: boolean;
            /**
             * Jwks
             * @description The public keys of its signed requests, if any.
             */
            jwks?: {
                [key: string]: unknown;
            } | null;
        };
        /**
         * CollectionChange
         * @description At any depth, an omitted field keeps its value, or gets its default in a new collection.
         */
        CollectionChange: {
            /**
             * Inputs
             * @description What is measured, by name. A new collection needs it.
             */
            inputs?: {
                [key: string]: components["schemas"]["VectorInput"] | components["schemas"]["KeystrokeInput"] | components["schemas"]["FreeTextInput"] | components["schemas"]["FingerprintInput"] | components["schemas"]["SignatureInput"];
            } | null;
            /** Target Fmr */
            target_fmr?: number | null;
            network?: components["schemas"]["NetworkChoice"] | null;
            /** @description Null turns it off. */
            lockout?: components["schemas"]["Lockout"] | null;
            retention?: components["schemas"]["Retention"] | null;
        };
        /** CollectionState */
        CollectionState: {
            /** Inputs */
            inputs: {
                [key: string]: components["schemas"]["VectorInput"] | components["schemas"]["KeystrokeInput"] | components["schemas"]["FreeTextInput"] | components["schemas"]["FingerprintInput"] | components["schemas"]["SignatureInput"];
            };
            /**
             * Target Fmr
             * @description The share of strangers' attempts to accept, at most.
             */
            target_fmr: number;
            network: components["schemas"]["NetworkSettings"];
            lockout: components["schemas"]["Lockout"] | null;
            retention: components["schemas"]["Retention"];
            /** Name */
            name: string;
            /** Users */
            users: number;
            /**
             * Templates Pending
             * @description Queued or in training.
             */
            templates_pending: number;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            company: components["schemas"]["Company"];
        };
        /** Company */
        Company: {
            /**
             * Same Person
             * @description Groups of ids that look like one person.
             */
            same_person: string[][];
            /**
             * Fit Nobody
             * @description Users whose samples are unlike nearly everybody else's.
             */
            fit_nobody: string[];
        };
        /** Confirmation */
        Confirmation: {
            /** Learned */
            learned: boolean;
            /**
             * Reason
             * @enum {string}
             */
            reason?: "already_confirmed" | "expired" | "replay" | "duplicate" | "reset" | "too_many_profiles" | "takeover" | "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated";
        };
        /** EnrolBody */
        EnrolBody: {
            /** Samples */
            samples: {
                [key: string]: number[] | components["schemas"]["KeyEvent"][] | components["schemas"]["TextEvent"][] | components["schemas"]["Fingerprint"] | components["schemas"]["Point"][][];
            }[];
            /** Profile */
            profile?: string | null;
        };
        /** Enrolment */
        Enrolment: {
            /**
             * Status
             * @enum {string}
             */
            status: "enrolling" | "enrolled";
            /** Samples Needed */
            samples_needed: number;
            /** Template Version */
            template_version: number | null;
            /**
             * Skipped
             * @description Samples that couldn't be used.
             */
            skipped: components["schemas"]["Skipped"][];
            /**
             * Duplicates
             * @description The positions of samples that were sent before, and so added nothing.
             */
            duplicates: number[];
        };
        /** Export */
        Export: {
            /** Collection */
            collection: string;
            state: components["schemas"]["UserState"];
            /** Profiles */
            profiles: {
                [key: string]: components["schemas"]["ProfileExport"];
            };
            /** Attempts */
            attempts: components["schemas"]["AttemptRecord"][];
            /**
             * Attempt Observations
             * @description Of the attempts that can still be confirmed, by id.
             */
            attempt_observations: {
                [key: string]: {
                    [key: string]: unknown[];
                };
            };
            /**
             * Consents
             * @description When consent was given on the hosted page, by input.
             */
            consents: {
                [key: string]: string;
            };
            /**
             * Checks
             * @description The last hour's visits to the hosted page.
             */
            checks: components["schemas"]["CheckRecord"][];
            /**
             * Recent Traces
             * @description What the replay check remembers of the latest attempts.
             */
            recent_traces: {
                [key: string]: {
                    [key: string]: unknown[];
                };
            };
            /**
             * Watched Sessions
             * @description The evidence so far. Their ids are kept only as digests.
             */
            watched_sessions: components["schemas"]["SessionState"][];
            /**
             * Pending Events
             * @description Webhook events about the user that are still to be delivered.
             */
            pending_events: unknown[];
        };
        /**
         * Fingerprint
         * @description Either an image or a minutiae record.
         */
        Fingerprint: {
            /**
             * Image
             * @description A PNG, JPEG, JPEG 2000, TIFF, BMP, PGM or WSQ file, in base64.
             */
            image?: string;
            /**
             * Dpi
             * @description The image's. By default the file's own, or 500.
             */
            dpi?: number | null;
            /**
             * Record
             * @description An ISO/IEC 19794-2:2005 or ANSI 378-2004 record, in base64.
             */
            record?: string;
        };
        /**
         * FingerprintInput
         * @description One finger, as an image or a minutiae record.
         */
        FingerprintInput: {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "fingerprint";
            /**
             * Min Samples
             * @description By default `3`.
             */
            min_samples?: number;
            /**
             * Optional
             * @description Whether a sample may lack it, and be judged on the rest. By default `false`.
             */
            optional?: boolean;
        };
        /**
         * FreeTextInput
         * @description Whatever the user types, such as a message or a search. A sentence or more works best.
         */
        FreeTextInput: {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "free_text";
            /**
             * Min Samples
             * @description Texts needed before a template is trained. By default `5`.
             */
            min_samples?: number;
            /**
             * Optional
             * @description Whether a sample may lack it, and be judged on the rest. By default `false`.
             */
            optional?: boolean;
        };
        /** Health */
        Health: {
            /**
             * Status
             * @description By default `"ok"`.
             * @constant
             */
            status?: "ok";
        };
        /** InputState */
        InputState: {
            /** Samples */
            samples: number;
            /** Samples Needed */
            samples_needed: number;
        };
        /**
         * KeyEvent
         * @description One press of a key. Times are milliseconds from any origin, and touch is in the caller's own units.
         */
        KeyEvent: {
            /**
             * Key
             * @description `KeyboardEvent.key`. Omit it for a secret.
             */
            key?: string | null;
            /** Down */
            down: number;
            /** Up */
            up?: number | null;
            /**
             * Edited
             * @description The text was edited since the event before, so the gap isn't rhythm.
             */
            edited?: boolean;
            /**
             * X
             * @description How far right of the key's centre the finger landed.
             */
            x?: number | null;
            /**
             * Y
             * @description How far below the key's centre the finger landed.
             */
            y?: number | null;
            /**
             * Pressure
             * @description How hard the finger pressed.
             */
            pressure?: number | null;
            /**
             * Size
             * @description How large the finger's contact was.
             */
            size?: number | null;
        };
        /** KeyRecord */
        KeyRecord: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** Scopes */
            scopes: ("admin" | "enroll" | "verify" | "erase" | "metrics")[];
            /** Collections */
            collections: string[] | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Revoked At */
            revoked_at: string | null;
        };
        /** KeyRequest */
        KeyRequest: {
            /**
             * Name
             * @description To know it by. By default `""`.
             */
            name?: string;
            /**
             * Scopes
             * @description `admin` includes the others.
             */
            scopes: ("admin" | "enroll" | "verify" | "erase" | "metrics")[];
            /**
             * Collections
             * @description The only collections that it can reach. Null for all.
             */
            collections?: string[] | null;
        };
        /**
         * KeystrokeInput
         * @description The rhythm of one text: `phrase` if everyone types the same, else each user's own, such as a password.
         */
        KeystrokeInput: {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "keystroke";
            /**
             * Min Samples
             * @description Typings needed before a template is trained. By default `5`.
             */
            min_samples?: number;
            /**
             * Optional
             * @description Whether a sample may lack it, and be judged on the rest. By default `false`.
             */
            optional?: boolean;
            /**
             * Phrase
             * @description The text that everyone types, with `\n` for Enter. Omit it if each user has their own.
             */
            phrase?: string | null;
        };
        /** Lockout */
        Lockout: {
            /**
             * After
             * @description From this many rejects in a row, each one locks. By default `5`.
             */
            after?: number;
            /**
             * Wait Seconds
             * @description How long a lock lasts. By default `30`.
             */
            wait_seconds?: number;
            /**
             * Disable After
             * @description This many in a row lock until `confirm` or `unlock`. By default `10`.
             */
            disable_after?: number;
        };
        /** LockoutState */
        LockoutState: {
            /**
             * State
             * @enum {string}
             */
            state: "open" | "locked" | "disabled";
            /**
             * Rejects
             * @description In a row.
             */
            rejects: number;
            /**
             * Retry After
             * @description Seconds until a lock ends.
             */
            retry_after: number | null;
            /**
             * Watch Misses
             * @description Watched sessions in a row that began badly. They limit only new sessions.
             */
            watch_misses: number;
        };
        /**
         * NetworkChoice
         * @description The network to train for each user. An omitted field keeps its value, or gets a default that suits the rest.
         */
        NetworkChoice: {
            /**
             * Hidden
             * @description Neurons in each hidden layer. `[]` is a single perceptron.
             */
            hidden?: number[] | null;
            /**
             * Activation
             * @description Of the hidden neurons. `step` and `sign` are for the perceptron rule only.
             */
            activation?: ("step" | "sign" | "piecewise_linear" | "linear" | "sigmoid" | "tanh" | "relu") | null;
            /**
             * Loss
             * @description What backpropagation lowers.
             */
            loss?: ("squared_error" | "cross_entropy") | null;
            /**
             * Rule
             * @description How weights learn. `perceptron` takes no hidden layer.
             */
            rule?: ("backpropagation" | "perceptron") | null;
            /**
             * Learning Rate
             * @description The size of a step.
             */
            learning_rate?: number | null;
            /**
             * Max Steps
             * @description Batches to train on, unless the error vanishes sooner.
             */
            max_steps?: number | null;
            /**
             * Weight Decay
             * @description How strongly weights are held to their start, the plain matcher.
             */
            weight_decay?: number | null;
            /**
             * Restarts
             * @description Further runs from other random weights. The best run is kept.
             */
            restarts?: number | null;
            /**
             * Seed
             * @description The same seed and data give the same template.
             */
            seed?: number | null;
        };
        /**
         * NetworkSettings
         * @description How every template of a collection is shaped and trained.
         */
        NetworkSettings: {
            /** Hidden */
            hidden: number[];
            /**
             * Activation
             * @enum {string}
             */
            activation: "step" | "sign" | "piecewise_linear" | "linear" | "sigmoid" | "tanh" | "relu";
            /**
             * Loss
             * @enum {string}
             */
            loss: "squared_error" | "cross_entropy";
            /**
             * Rule
             * @enum {string}
             */
            rule: "backpropagation" | "perceptron";
            /** Learning Rate */
            learning_rate: number;
            /** Max Steps */
            max_steps: number;
            /** Weight Decay */
            weight_decay: number;
            /** Restarts */
            restarts: number;
            /** Seed */
            seed: number;
        };
        /** NewCheck */
        NewCheck: {
            /**
             * Id
             * @description Keep it in the user's session.
             */
            id: string;
            /**
             * Url
             * @description Send the browser here. It works once, in one browser.
             */
            url: string;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
        };
        /** NewClient */
        NewClient: {
            /** Client Id */
            client_id: string;
            /** Name */
            name: string;
            /** Collection */
            collection: string;
            /** Redirect Uris */
            redirect_uris: string[];
            /** Allow Login Hint */
            allow_login_hint: boolean;
            /** Jwks */
            jwks: {
                [key: string]: unknown;
            } | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Revoked At */
            revoked_at: string | null;
            /**
             * Client Secret
             * @description Shown only this once.
             */
            client_secret: string;
        };
        /** NewKey */
        NewKey: {
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** Scopes */
            scopes: ("admin" | "enroll" | "verify" | "erase" | "metrics")[];
            /** Collections */
            collections: string[] | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Revoked At */
            revoked_at: string | null;
            /**
             * Key
             * @description Shown only this once.
             */
            key: string;
        };
        /** Page[AttemptRecord] */
        Page_AttemptRecord_: {
            /** Items */
            items: components["schemas"]["AttemptRecord"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /** Page[AuditRecord] */
        Page_AuditRecord_: {
            /** Items */
            items: components["schemas"]["AuditRecord"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /** Page[ClientRecord] */
        Page_ClientRecord_: {
            /** Items */
            items: components["schemas"]["ClientRecord"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /** Page[CollectionState] */
        Page_CollectionState_: {
            /** Items */
            items: components["schemas"]["CollectionState"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /** Page[KeyRecord] */
        Page_KeyRecord_: {
            /** Items */
            items: components["schemas"]["KeyRecord"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /** Page[UserState] */
        Page_UserState_: {
            /** Items */
            items: components["schemas"]["UserState"][];
            /**
             * Next Cursor
             * @description Pass it as `cursor` for the next page. Null on the last.
             */
            next_cursor: string | null;
        };
        /**
         * Period
         * @description Periods start at whole steps from the epoch. The first and the last count only from `since` and to `until`.
         */
        Period: {
            /**
             * Start
             * Format: date-time
             */
            start: string;
            /**
             * Accept
             * @description By default `0`.
             */
            accept?: number;
            /**
             * Reject
             * @description By default `0`.
             */
            reject?: number;
            /**
             * Retry
             * @description By default `0`.
             */
            retry?: number;
            /**
             * Enrolling
             * @description By default `0`.
             */
            enrolling?: number;
        };
        /**
         * Point
         * @description One position of the finger or pen. `x` and `y` are in any one unit, and `t` in milliseconds, from any origin.
         */
        Point: {
            /** X */
            x: number;
            /** Y */
            y: number;
            /** T */
            t: number;
            /** Pressure */
            pressure?: number | null;
        };
        /** Problem */
        Problem: {
            /**
             * Type
             * @description By default `"about:blank"`.
             */
            type?: string;
            /** Title */
            title: string;
            /** Status */
            status: number;
            /**
             * Code
             * @description Stable, for programs to act on.
             */
            code: string;
            /**
             * Detail
             * @description The cause, for people. It never holds a sample.
             */
            detail: string;
            /**
             * Field
             * @description With `invalid_request`: the field at fault.
             */
            field?: string | null;
            /**
             * Request Id
             * @description Finds the request in the logs.
             */
            request_id: string;
        };
        /** ProfileBody */
        ProfileBody: {
            /** Profile */
            profile?: string | null;
        };
        /** ProfileExport */
        ProfileExport: {
            /**
             * Observations
             * @description By input, oldest first. A missing timing is null.
             */
            observations: {
                [key: string]: unknown[];
            };
            /**
             * New Texts
             * @description Confirmed typings of a text that may have replaced the enrolled one.
             */
            new_texts: {
                [key: string]: unknown[];
            };
            /**
             * Template
             * @description The encoders, the weights and the calibration curve.
             */
            template: {
                [key: string]: unknown;
            } | null;
        };
        /** ProfileState */
        ProfileState: {
            /**
             * Status
             * @enum {string}
             */
            status: "enrolling" | "enrolled";
            /**
             * Samples
             * @description Held for training.
             */
            samples: number;
            /** Samples Needed */
            samples_needed: number;
            /** Template Version */
            template_version?: number | null;
            /**
             * Shape
             * @description The network's layer sizes, from input to output.
             */
            shape?: number[] | null;
            /** Trained At */
            trained_at?: string | null;
            /**
             * Training Pending
             * @description By default `false`.
             */
            training_pending?: boolean;
            /**
             * Inputs
             * @description An input counts from when it needs no more samples. By default `{}`.
             */
            inputs?: {
                [key: string]: components["schemas"]["InputState"];
            };
            /**
             * Borrows From
             * @description The profile whose samples a new device starts from.
             */
            borrows_from?: string | null;
            /**
             * Target Reachable
             * @description False if the owner can seldom pass at the target.
             */
            target_reachable?: boolean | null;
            /**
             * Same Person As
             * @description Other users whose samples look like this one's. By default `[]`.
             */
            same_person_as?: string[];
            /**
             * Fits Nobody
             * @description Whether its samples are unlike nearly everybody else's. By default `false`.
             */
            fits_nobody?: boolean;
        };
        /** Retention */
        Retention: {
            /**
             * Attempt Days
             * @description Attempt records are erased at this age. Null keeps them. By default `90`.
             */
            attempt_days?: number | null;
            /**
             * Idle Days
             * @description A user not seen for this long is erased.
             */
            idle_days?: number | null;
        };
        /** Retraining */
        Retraining: {
            /** Queued */
            queued: number;
        };
        /**
         * ScoreBin
         * @description Scores from `start` up to the next bin's. The last bin has no end.
         */
        ScoreBin: {
            /** Start */
            start: number;
            /**
             * Accepted
             * @description By default `0`.
             */
            accepted?: number;
            /**
             * Rejected
             * @description By default `0`.
             */
            rejected?: number;
            /**
             * Confirmed
             * @description Rejected, then confirmed to be the user's. By default `0`.
             */
            confirmed?: number;
        };
        /** ScoreBody */
        ScoreBody: {
            /** Samples */
            samples: {
                [key: string]: number[] | components["schemas"]["KeyEvent"][] | components["schemas"]["TextEvent"][] | components["schemas"]["Fingerprint"] | components["schemas"]["Point"][][];
            }[];
            /** Profile */
            profile?: string | null;
        };
        /** Scores */
        Scores: {
            /**
             * Scores
             * @description Null for a sample that couldn't be judged.
             */
            scores: (number | null)[];
            /** Threshold */
            threshold: number;
            /** Calibrated */
            calibrated: boolean;
            /** Template Version */
            template_version: number;
        };
        /** SessionState */
        SessionState: {
            /** @description By default `[0.0, 0.0]`. */
            tally?: components["schemas"]["Tally"];
            /**
             * Has Been Owner
             * @description By default `false`.
             */
            has_been_owner?: boolean;
            /**
             * Has Missed
             * @description By default `false`.
             */
            has_missed?: boolean;
        };
        /**
         * SignatureInput
         * @description A signature drawn with a finger, a pen or a mouse.
         */
        SignatureInput: {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "signature";
            /**
             * Min Samples
             * @description By default `5`.
             */
            min_samples?: number;
            /**
             * Optional
             * @description Whether a sample may lack it, and be judged on the rest. By default `false`.
             */
            optional?: boolean;
        };
        /** Skipped */
        Skipped: {
            /** Index */
            index: number;
            /**
             * Reason
             * @enum {string}
             */
            reason: "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated";
            /** Detail */
            detail: string;
        };
        /** Statistics */
        Statistics: {
            /**
             * Since
             * Format: date-time
             */
            since: string;
            /**
             * Until
             * Format: date-time
             */
            until: string;
            /**
             * Truncated
             * @description Whether `since` was moved up, to count 200,000 attempts at most.
             */
            truncated: boolean;
            /** Users */
            users: number;
            /** Threshold */
            threshold: number;
            /** Attempts */
            attempts: number;
            /** Decisions */
            decisions: {
                [key: string]: number;
            };
            /** Reasons */
            reasons: {
                [key: string]: number;
            };
            /**
             * Enrolling Reasons
             * @description Those of `reasons` that `enrolling` attempts had.
             */
            enrolling_reasons: {
                [key: string]: number;
            };
            /** Step Seconds */
            step_seconds: number;
            /** Periods */
            periods: components["schemas"]["Period"][];
            /** Scores */
            scores: components["schemas"]["ScoreBin"][];
            turned: components["schemas"]["Turned"] | null;
        };
        Tally: [
            number,
            number
        ];
        /**
         * TextEvent
         * @description One press of a key in free text. Times are milliseconds from any origin.
         */
        TextEvent: {
            /**
             * Key
             * @description `KeyboardEvent.key`. Omit it for a secret.
             */
            key?: string | null;
            /** Down */
            down: number;
            /** Up */
            up?: number | null;
            /**
             * Edited
             * @description The text was edited since the event before, so the gap isn't rhythm.
             */
            edited?: boolean;
            /**
             * X
             * @description How far right of the key's centre the finger landed.
             */
            x?: number | null;
            /**
             * Y
             * @description How far below the key's centre the finger landed.
             */
            y?: number | null;
            /**
             * Pressure
             * @description How hard the finger pressed.
             */
            pressure?: number | null;
            /**
             * Size
             * @description How large the finger's contact was.
             */
            size?: number | null;
            /**
             * Zone
             * @description The key's part of the keyboard, for no `key`.
             * @enum {string}
             */
            zone?: "left1" | "left2" | "left3" | "left4" | "left5" | "right1" | "right2" | "right3" | "right4" | "right5" | "space" | "other" | "shift" | "backspace" | "command";
        };
        /**
         * Turned
         * @description What another target would have done with the same scores.
         */
        Turned: {
            /** Target Fmr */
            target_fmr: number;
            /** Threshold */
            threshold: number;
            /** Accepts To Rejects */
            accepts_to_rejects: number;
            /** Rejects To Accepts */
            rejects_to_accepts: number;
            /**
             * Confirmed
             * @description Those of `rejects_to_accepts` that were confirmed to be the user's.
             */
            confirmed: number;
        };
        /**
         * UserState
         * @description `status`, `samples_needed` and `template_version` are those of one profile.
         *
         *     That is the one asked about, or in a list the one that is furthest with its enrolment.
         */
        UserState: {
            /** User */
            user: string;
            /**
             * Status
             * @enum {string}
             */
            status: "enrolling" | "enrolled";
            /** Samples Needed */
            samples_needed: number;
            /** Template Version */
            template_version: number | null;
            lockout: components["schemas"]["LockoutState"];
            /** Profiles */
            profiles: {
                [key: string]: components["schemas"]["ProfileState"];
            };
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Seen At
             * Format: date-time
             * @description The latest attempt or enrolment, to within an hour.
             */
            seen_at: string;
        };
        /**
         * VectorInput
         * @description A list of numbers of one length: an embedding, or raw features in any units.
         */
        VectorInput: {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            kind: "vector";
            /**
             * Min Samples
             * @description Samples needed before a template is trained. By default `3`.
             */
            min_samples?: number;
            /**
             * Optional
             * @description Whether a sample may lack it, and be judged on the rest. By default `false`.
             */
            optional?: boolean;
            /**
             * Size
             * @description How many numbers a sample has.
             */
            size: number;
            /**
             * Columns
             * @description A name for each number, by which `ownhand import` matches a file's columns. Scores ignore it.
             */
            columns?: string[] | null;
        };
        /**
         * Verdict
         * @description Anything but `accept` means "not verified: ask for another factor".
         * @example {
         *       "attempt_id": "0661b2f4a3c8d05f1c0e7a9b3d2c48",
         *       "calibrated": true,
         *       "decision": "accept",
         *       "retryable": false,
         *       "score": 2.6,
         *       "template_version": 3,
         *       "threshold": 2
         *     }
         */
        Verdict: {
            /**
             * Decision
             * @enum {string}
             */
            decision: "accept" | "reject" | "retry" | "enrolling";
            /** Reason */
            reason: ("mismatch" | "replay" | "locked" | "disabled" | "takeover" | "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated") | null;
            /**
             * Retryable
             * @description Whether asking the person for another sample can help.
             */
            retryable: boolean;
            /**
             * Score
             * @description -log10 of the share of strangers expected to do as well.
             */
            score: number | null;
            /** Threshold */
            threshold: number;
            /**
             * Calibrated
             * @description Whether enough others are enrolled to vouch for the threshold.
             */
            calibrated: boolean;
            /** Template Version */
            template_version: number | null;
            /** Attempt Id */
            attempt_id: string;
            /**
             * Detail
             * @description What was wrong with a sample that couldn't be judged.
             */
            detail?: string;
            /**
             * Retry After
             * @description Seconds until a lock ends.
             */
            retry_after?: number;
            /**
             * Samples Needed
             * @description With `enrolling`: confirmed samples still to come.
             */
            samples_needed?: number;
        };
        /** VerifyBody */
        VerifyBody: {
            /**
             * Sample
             * @description An entry for each input, under the name that the collection gave it. Its kind decides the value's form.
             */
            sample: {
                [key: string]: number[] | components["schemas"]["KeyEvent"][] | components["schemas"]["TextEvent"][] | components["schemas"]["Fingerprint"] | components["schemas"]["Point"][][];
            };
            /** Target Fmr */
            target_fmr?: number | null;
            /**
             * Reference
             * @description Your own id for the attempt.
             */
            reference?: string | null;
            /** Profile */
            profile?: string | null;
        };
        /** WatchBody */
        WatchBody: {
            /** Samples */
            samples: {
                [key: string]: number[] | components["schemas"]["KeyEvent"][] | components["schemas"]["TextEvent"][] | components["schemas"]["Fingerprint"] | components["schemas"]["Point"][][];
            }[];
            /**
             * Session
             * @description Your own id for the session.
             */
            session: string;
            /** Profile */
            profile?: string | null;
        };
        /**
         * Watching
         * @description `owner` isn't an accept: it says only that nothing has changed since the user signed in.
         */
        Watching: {
            /**
             * State
             * @enum {string}
             */
            state: "owner" | "unsure" | "stranger";
            /** Attempt Id */
            attempt_id?: string;
        };
        /** Webhook */
        Webhook: {
            /** Url */
            url: string;
            /**
             * Pending
             * @description Events that are still to be delivered. By default `0`.
             */
            pending?: number;
        };
        /** WebhookChange */
        WebhookChange: {
            /**
             * Url
             * Format: uri
             */
            url: string;
            /**
             * New Secret
             * @description Replace the signing secret. Otherwise it stays as it is. By default `false`.
             */
            new_secret?: boolean;
        };
        /** WebhookWithSecret */
        WebhookWithSecret: {
            /** Url */
            url: string;
            /**
             * Pending
             * @description Events that are still to be delivered. By default `0`.
             */
            pending?: number;
            /**
             * Secret
             * @description Checks the signatures, with any Standard Webhooks library.
             */
            secret: string;
        };
        Operations: {
            put_collection: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: Record<string, never>;
                body: components["schemas"]["CollectionChange"];
                reply: components["schemas"]["CollectionState"];
            };
            get_collection: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["CollectionState"];
            };
            erase_collection: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: {
                    /**
                     * Force
                     * @description Needed if it has users.
                     */
                    force?: boolean;
                };
                body: never;
                reply: string;
            };
            list_collections: {
                path: Record<string, never>;
                query: {
                    /**
                     * Cursor
                     * @description The previous page's `next_cursor`.
                     */
                    cursor?: string | null;
                    /** Limit */
                    limit?: number;
                };
                body: never;
                reply: components["schemas"]["Page_CollectionState_"];
            };
            retrain: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Retraining"];
            };
            enrol: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["EnrolBody"];
                reply: components["schemas"]["Enrolment"];
            };
            confirm: {
                path: {
                    /** Attempt Id */
                    attempt_id: string;
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                /** Body */
                body: components["schemas"]["ProfileBody"] | null;
                reply: components["schemas"]["Confirmation"];
            };
            verify: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["VerifyBody"];
                reply: components["schemas"]["Verdict"];
            };
            auto: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["VerifyBody"];
                reply: components["schemas"]["Verdict"];
            };
            watch: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["WatchBody"];
                reply: components["schemas"]["Watching"];
            };
            score: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["ScoreBody"];
                reply: components["schemas"]["Scores"];
            };
            create_check: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: components["schemas"]["CheckRequest"];
                reply: components["schemas"]["NewCheck"];
            };
            get_check: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                    /** Check Id */
                    check_id: string;
                };
                query: {
                    /**
                     * Code
                     * @description From the return address. It works once.
                     */
                    code?: string | null;
                };
                body: never;
                reply: components["schemas"]["CheckStatus"];
            };
            get_user: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: never;
                reply: components["schemas"]["UserState"];
            };
            erase_user: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: Record<string, never>;
                body: never;
                reply: string;
            };
            list_users: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: {
                    /**
                     * Prefix
                     * @description Only ids that start with it.
                     */
                    prefix?: string;
                    /**
                     * Cursor
                     * @description The previous page's `next_cursor`.
                     */
                    cursor?: string | null;
                    /** Limit */
                    limit?: number;
                };
                body: never;
                reply: components["schemas"]["Page_UserState_"];
            };
            export_user: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                body: never;
                reply: components["schemas"]["Export"];
            };
            unlock_user: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /** Profile */
                    profile?: string | null;
                };
                /** Body */
                body: components["schemas"]["ProfileBody"] | null;
                reply: components["schemas"]["UserState"];
            };
            reset_user: {
                path: {
                    /** Collection */
                    collection: string;
                    /** User */
                    user: string;
                };
                query: {
                    /**
                     * Input
                     * @description Forget only this input.
                     */
                    input?: string | null;
                    /** Profile */
                    profile?: string | null;
                };
                /** Body */
                body: components["schemas"]["ProfileBody"] | null;
                reply: components["schemas"]["UserState"];
            };
            list_attempts: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: {
                    /** User */
                    user?: string | null;
                    /** Decision */
                    decision?: ("accept" | "reject" | "retry" | "enrolling") | null;
                    /** Reason */
                    reason?: ("mismatch" | "replay" | "locked" | "disabled" | "takeover" | "wrong_text" | "too_short" | "poor_quality" | "no_timing" | "automated") | null;
                    /** Reference */
                    reference?: string | null;
                    /** Since */
                    since?: string | number;
                    /** Until */
                    until?: string | number;
                    /**
                     * Cursor
                     * @description The previous page's `next_cursor`.
                     */
                    cursor?: string | null;
                    /** Limit */
                    limit?: number;
                };
                body: never;
                reply: components["schemas"]["Page_AttemptRecord_"];
            };
            get_stats: {
                path: {
                    /** Collection */
                    collection: string;
                };
                query: {
                    /** Since */
                    since?: string | number;
                    /** Until */
                    until?: string | number;
                    /**
                     * Target Fmr
                     * @description Count the attempts that it would have turned.
                     */
                    target_fmr?: number | null;
                };
                body: never;
                reply: components["schemas"]["Statistics"];
            };
            list_audit: {
                path: Record<string, never>;
                query: {
                    /**
                     * Cursor
                     * @description The previous page's `next_cursor`.
                     */
                    cursor?: string | null;
                    /** Limit */
                    limit?: number;
                };
                body: never;
                reply: components["schemas"]["Page_AuditRecord_"];
            };
            list_keys: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Page_KeyRecord_"];
            };
            create_key: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: components["schemas"]["KeyRequest"];
                reply: components["schemas"]["NewKey"];
            };
            revoke_key: {
                path: {
                    /** Key Id */
                    key_id: string;
                };
                query: Record<string, never>;
                body: never;
                reply: string;
            };
            list_oidc_clients: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Page_ClientRecord_"];
            };
            create_oidc_client: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: components["schemas"]["ClientRequest"];
                reply: components["schemas"]["NewClient"];
            };
            revoke_oidc_client: {
                path: {
                    /** Client Id */
                    client_id: string;
                };
                query: Record<string, never>;
                body: never;
                reply: string;
            };
            rotate_signing_keys: {
                path: Record<string, never>;
                query: {
                    /**
                     * Revoke
                     * @description Withdraw all present keys, as after a leak.
                     */
                    revoke?: boolean;
                };
                body: never;
                reply: string;
            };
            get_webhook: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Webhook"];
            };
            put_webhook: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: components["schemas"]["WebhookChange"];
                reply: components["schemas"]["WebhookWithSecret"];
            };
            delete_webhook: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: string;
            };
            metrics: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: string;
            };
            healthz: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Health"];
            };
            readyz: {
                path: Record<string, never>;
                query: Record<string, never>;
                body: never;
                reply: components["schemas"]["Health"];
            };
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;

/** For each operation: its query's parameters, and the status and required fields of its reply (null if not JSON). */
export const ROUTES = {
  put_collection: {"method":"PUT","path":"/v1/collections/{collection}","query":[],"status":200,"fields":["inputs","target_fmr","network","lockout","retention","name","users","templates_pending","created_at","company"]},
  get_collection: {"method":"GET","path":"/v1/collections/{collection}","query":[],"status":200,"fields":["inputs","target_fmr","network","lockout","retention","name","users","templates_pending","created_at","company"]},
  erase_collection: {"method":"DELETE","path":"/v1/collections/{collection}","query":["force"],"status":204,"fields":null},
  list_collections: {"method":"GET","path":"/v1/collections","query":["cursor","limit"],"status":200,"fields":["items","next_cursor"]},
  retrain: {"method":"POST","path":"/v1/collections/{collection}/retrain","query":[],"status":202,"fields":["queued"]},
  enrol: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/samples","query":["profile"],"status":200,"fields":["status","samples_needed","template_version","skipped","duplicates"]},
  confirm: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/attempts/{attempt_id}/confirm","query":["profile"],"status":200,"fields":["learned"]},
  verify: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/verify","query":["profile"],"status":200,"fields":["decision","reason","retryable","score","threshold","calibrated","template_version","attempt_id"]},
  auto: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/auto","query":["profile"],"status":200,"fields":["decision","reason","retryable","score","threshold","calibrated","template_version","attempt_id"]},
  watch: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/watch","query":["profile"],"status":200,"fields":["state"]},
  score: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/score","query":["profile"],"status":200,"fields":["scores","threshold","calibrated","template_version"]},
  create_check: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/checks","query":["profile"],"status":201,"fields":["id","url","expires_at"]},
  get_check: {"method":"GET","path":"/v1/collections/{collection}/users/{user}/checks/{check_id}","query":["code"],"status":200,"fields":["id","status","purpose","expires_at"]},
  get_user: {"method":"GET","path":"/v1/collections/{collection}/users/{user}","query":["profile"],"status":200,"fields":["user","status","samples_needed","template_version","lockout","profiles","created_at","seen_at"]},
  erase_user: {"method":"DELETE","path":"/v1/collections/{collection}/users/{user}","query":[],"status":204,"fields":null},
  list_users: {"method":"GET","path":"/v1/collections/{collection}/users","query":["prefix","cursor","limit"],"status":200,"fields":["items","next_cursor"]},
  export_user: {"method":"GET","path":"/v1/collections/{collection}/users/{user}/export","query":["profile"],"status":200,"fields":["collection","state","profiles","attempts","attempt_observations","consents","checks","recent_traces","watched_sessions","pending_events"]},
  unlock_user: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/unlock","query":["profile"],"status":200,"fields":["user","status","samples_needed","template_version","lockout","profiles","created_at","seen_at"]},
  reset_user: {"method":"POST","path":"/v1/collections/{collection}/users/{user}/reset","query":["input","profile"],"status":200,"fields":["user","status","samples_needed","template_version","lockout","profiles","created_at","seen_at"]},
  list_attempts: {"method":"GET","path":"/v1/collections/{collection}/attempts","query":["user","decision","reason","reference","since","until","cursor","limit"],"status":200,"fields":["items","next_cursor"]},
  get_stats: {"method":"GET","path":"/v1/collections/{collection}/stats","query":["since","until","target_fmr"],"status":200,"fields":["since","until","truncated","users","threshold","attempts","decisions","reasons","enrolling_reasons","step_seconds","periods","scores","turned"]},
  list_audit: {"method":"GET","path":"/v1/audit","query":["cursor","limit"],"status":200,"fields":["items","next_cursor"]},
  list_keys: {"method":"GET","path":"/v1/keys","query":[],"status":200,"fields":["items","next_cursor"]},
  create_key: {"method":"POST","path":"/v1/keys","query":[],"status":201,"fields":["id","name","scopes","collections","created_at","revoked_at","key"]},
  revoke_key: {"method":"DELETE","path":"/v1/keys/{key_id}","query":[],"status":204,"fields":null},
  list_oidc_clients: {"method":"GET","path":"/v1/oidc/clients","query":[],"status":200,"fields":["items","next_cursor"]},
  create_oidc_client: {"method":"POST","path":"/v1/oidc/clients","query":[],"status":201,"fields":["client_id","name","collection","redirect_uris","allow_login_hint","jwks","created_at","revoked_at","client_secret"]},
  revoke_oidc_client: {"method":"DELETE","path":"/v1/oidc/clients/{client_id}","query":[],"status":204,"fields":null},
  rotate_signing_keys: {"method":"POST","path":"/v1/oidc/signing-keys/rotate","query":["revoke"],"status":204,"fields":null},
  get_webhook: {"method":"GET","path":"/v1/webhook","query":[],"status":200,"fields":["url"]},
  put_webhook: {"method":"PUT","path":"/v1/webhook","query":[],"status":200,"fields":["url","secret"]},
  delete_webhook: {"method":"DELETE","path":"/v1/webhook","query":[],"status":204,"fields":null},
  metrics: {"method":"GET","path":"/metrics","query":[],"status":200,"fields":null},
  healthz: {"method":"GET","path":"/healthz","query":[],"status":200,"fields":[]},
  readyz: {"method":"GET","path":"/readyz","query":[],"status":200,"fields":[]},
};
