# The act's points have no IDs or titles. These labels, the summaries, and which evidence bears on a point, are dossier's own reading.
# I and II are the two parts of Annex I; VII is Annex VII.
id: cra
title: EU Cyber Resilience Act
edition: Regulation (EU) 2024/2847, Annex I (parts I and II) and Annex VII
controls:
  - id: I(1)
    summary: The product's security is appropriate to its risks
  - id: I(2)(a)
    summary: It is supplied with no known exploitable vulnerability
    evidence: [clean]
    caveat: A scan speaks as of its date, and findings of medium or low severity may remain.
  - id: I(2)(b)
    summary: It is secure by default, and can be reset
  - id: I(2)(c)
    summary: Vulnerabilities can be addressed by security updates
  - id: I(2)(d)
    summary: Unauthorised access is prevented and reported
  - id: I(2)(e)
    summary: The confidentiality of data is protected
  - id: I(2)(f)
    summary: The integrity of data, commands, programs and settings is protected
  - id: I(2)(g)
    summary: It processes only the data that it needs
  - id: I(2)(h)
    summary: Its essential functions stay available
  - id: I(2)(i)
    summary: It does as little harm as possible to the services of other devices and networks
  - id: I(2)(j)
    summary: Its attack surface is limited
  - id: I(2)(k)
    summary: The impact of an incident is limited
  - id: I(2)(l)
    summary: It records and monitors activity that bears on security
  - id: I(2)(m)
    summary: Users can remove their data and settings for good
  - id: II(1)
    summary: Components and vulnerabilities are identified and documented, with an SBOM
    evidence: [sbom]
    caveat: The record does not show that the SBOM is complete.
  - id: II(2)
    summary: Vulnerabilities are remedied without delay
    evidence: [clean, fixed]
    caveat: The record does not show how long a remedy took.
  - id: II(3)
    summary: The product's security is tested and reviewed regularly
    evidence: [analysis, scan]
    caveat: One release does not show that it is regular.
  - id: II(4)
    summary: Fixed vulnerabilities are disclosed
    evidence: [fixed]
    caveat: The record does not show that the statements are published.
  - id: II(5)
    summary: A policy on coordinated disclosure is in force
    out_of_scope: true
  - id: II(6)
    summary: There is a contact for reports of vulnerabilities
    out_of_scope: true
  - id: II(7)
    summary: Updates are distributed securely
    evidence: [signature, provenance]
    caveat: The record does not show the distribution itself.
  - id: II(8)
    summary: Security updates are sent out promptly, free of charge and with advice
    out_of_scope: true
  - id: VII(1)(a)
    summary: The product's intended purpose is described
    out_of_scope: true
  - id: VII(1)(b)
    summary: The versions of software that bear on the requirements are stated
    evidence: [sbom]
  - id: VII(1)(c)
    summary: Hardware is shown in pictures
    out_of_scope: true
  - id: VII(1)(d)
    summary: Information and instructions for users are included
    out_of_scope: true
  - id: VII(2)(a)
    summary: Design, development and architecture are described
    out_of_scope: true
  - id: VII(2)(b)
    summary: The handling of vulnerabilities is described, with the SBOM
    evidence: [sbom]
    caveat: The SBOM is one part. The policy, the contact and the means of updating are not shown.
  - id: VII(2)(c)
    summary: Production and monitoring, and their validation, are described
    evidence: [provenance, receipts]
    caveat: The record shows what ran for this release, and describes no process.
  - id: VII(3)
    summary: The assessment of cybersecurity risks is included
  - id: VII(4)
    summary: The grounds for the support period are given
    out_of_scope: true
  - id: VII(5)
    summary: The standards that were applied are listed
    out_of_scope: true
  - id: VII(6)
    summary: Reports of tests against the essential requirements are included
    evidence: [tests, analysis, scan]
    caveat: A result file does not say which requirement its tests are of.
  - id: VII(7)
    summary: A copy of the EU declaration of conformity is included
    out_of_scope: true
  - id: VII(8)
    summary: The SBOM can be given to an authority on request
    evidence: [sbom]
